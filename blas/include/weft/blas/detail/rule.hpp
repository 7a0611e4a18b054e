#pragma once

#include <Kokkos_Macros.hpp>
#include <string>
#include <weft/index.hpp>

namespace weft::blas::detail {

/// Stands for an extent that only the run knows, or that a vector lacks.
inline constexpr index_t unknown = -1;

/// What a call's operands must satisfy, and perhaps the shape that one of them would need for that.
struct Rule {
  const char* text;
  const char* subject = nullptr;
  index_t rows = unknown;
  index_t cols = unknown;

  KOKKOS_FUNCTION Rule(const char* sentence) : text(sentence) {}  // NOLINT(google-explicit-constructor)

  KOKKOS_FUNCTION Rule wanting(const char* operand, index_t first, index_t second = unknown) const {
    Rule rule = *this;
    rule.subject = operand, rule.rows = first, rule.cols = second;
    return rule;
  }

  std::string message() const {
    if (subject == nullptr) return text;
    return text + std::string(", so ") + subject + " should be (" + std::to_string(rows) +
           (cols == unknown ? "" : " x " + std::to_string(cols)) + ')';
  }
};

}  // namespace weft::blas::detail
