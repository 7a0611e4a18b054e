#pragma once

// Sets of dtypes, and the C++ types that serve them.

#include "tables/parameters.hpp"

namespace weft::python {

template <class Type>
constexpr Dtype dtype_of() {
  using enum Dtype::Code;
  if constexpr (std::is_integral_v<Type>) {
    return {std::is_signed_v<Type> ? Int : UInt, sizeof(Type)};
  } else {
    return {std::is_floating_point_v<Type> ? Float : Complex, sizeof(Type)};
  }
}

template <class... Types>
struct Dtypes {
  static std::vector<Dtype> accepted() { return {dtype_of<Types>()...}; }

  /// Calls `visit(std::type_identity<Type>())` for the dtype's own type, or else for the first of its size.
  template <class Visit>
  static void choose(Dtype dtype, const Visit& visit) {
    const bool has_own = ((dtype_of<Types>() == dtype) || ...);
    static_cast<void>((((has_own ? dtype_of<Types>() == dtype : dtype_of<Types>().bytes == dtype.bytes) &&
                        (visit(std::type_identity<Types>()), true)) ||
                       ...));
  }
};

/// For a routine with one dtype.
struct NoSecond {
  static std::vector<Dtype> accepted() { return {}; }

  template <class Visit>
  static void choose(Dtype /*dtype*/, const Visit& visit) {
    visit(std::type_identity<index_t>());
  }
};

using Scalars = Dtypes<float, double, Kokkos::complex<float>, Kokkos::complex<double>>;
using Indices = Dtypes<std::int32_t, std::int64_t>;

/// Each dtype that has numbers, by few types: an unsigned one stands for the others of its size.
template <class... Types>
struct AllBy : Dtypes<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, Types...> {
  static std::vector<Dtype> accepted() {
    std::vector<Dtype> all{{Dtype::Code::Bool, 1}};
    for (const auto code : {Dtype::Code::Int, Dtype::Code::UInt}) {
      for (const int bytes : {1, 2, 4, 8}) all.push_back({code, bytes});
    }
    for (const Dtype scalar : Scalars::accepted()) all.push_back(scalar);
    return all;
  }
};

using Filled = AllBy<Kokkos::complex<double>>;
using Compared = AllBy<float, double, Kokkos::complex<float>, Kokkos::complex<double>>;

struct Moved : Filled {
  static std::vector<Dtype> accepted() {
    std::vector<Dtype> all = Filled::accepted();
    all.insert(all.end(), {{Dtype::Code::Float, 2}, {Dtype::Code::BFloat, 2}});
    return all;
  }
};

}  // namespace weft::python
