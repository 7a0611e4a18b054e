#pragma once

// Faults that only the data shows, such as a bad index. A host throws. A kernel cannot, so it aborts with the same
// text.

#include <Kokkos_Core.hpp>
#include <stdexcept>
#include <weft/detail/base/text.hpp>
#include <weft/detail/exec/spaces.hpp>

namespace weft::detail {

struct Message : Text<224> {
  Message() = default;
  KOKKOS_FUNCTION explicit Message(const char* routine) { *this << "weft::" << routine << ": "; }
};

/// Whether an integer of any type lies in [0, end).
template <class Integer>
KOKKOS_FORCEINLINE_FUNCTION constexpr bool is_within(Integer value, index_t end) {
  return static_cast<std::uint64_t>(value) < static_cast<std::uint64_t>(end);
}

/// `values` is a plural, such as "indices".
template <class Integer>
KOKKOS_FUNCTION void say_outside(Message& message, const char* values, Integer value, index_t end) {
  message << "each of the " << values << " must be at least 0 and below " << end << ", and one is " << value;
}

[[noreturn]] inline void throw_fault(const Message& message) { throw std::invalid_argument(message.c_str()); }

template <class Integer>
[[noreturn]] void throw_outside(const char* routine, const char* values, Integer value, index_t end) {
  Message message(routine);
  detail::say_outside(message, values, value, end);
  detail::throw_fault(message);
}

/// Takes a fault out of a host's kernel, through which no exception can pass. A device's kernel gets none, and aborts.
class FaultReport {
 public:
  KOKKOS_FUNCTION static void file([[maybe_unused]] FaultReport* report, const Message& message) {
    if (report == nullptr) weft::detail::abort_with(message.c_str());
    KOKKOS_IF_ON_HOST((if (Kokkos::atomic_exchange(&report->m_is_filed, 1) == 0) report->m_message = message;))
  }

  void throw_if_filed() const {
    if (m_is_filed != 0) detail::throw_fault(m_message);
  }

 private:
  int m_is_filed = 0;
  Message m_message;
};

template <class Integer>
WEFT_COLD void file_outside(FaultReport* report, const char* routine, const char* values, Integer value, index_t end) {
  Message message(routine);
  detail::say_outside(message, values, value, end);
  FaultReport::file(report, message);
}

template <class Integer>
KOKKOS_FORCEINLINE_FUNCTION void abort_outside(const char* routine, const char* values, Integer value, index_t end) {
  detail::file_outside(nullptr, routine, values, value, end);
}

/// Calls `work(report)` with what its kernels file a fault in, and throws for one on a host.
template <class Exec, class Work>
void with_fault_report(const Work& work) {
  FaultReport report;
  work(is_host<Exec> ? &report : nullptr);
  report.throw_if_filed();
}

}  // namespace weft::detail
