#pragma once

// The words that the tables of the BLAS and of LAPACK share.

#include <weft/blas/options.hpp>

#include "tables/row.hpp"

/// A name, its function and its batched function, for a row of `Both`.
#define WEFT_BOTH(prefix, name) \
  WEFT_NAMED(prefix, name), [](const auto&... arguments) { prefix batched::name(arguments...); }

namespace weft::python {

inline constexpr Letter<blas::Side> side{"side", "LR"};
inline constexpr Letter<blas::Uplo> uplo{"uplo", "LU"};
inline constexpr Letter<blas::Op> op{"op", "NTC"}, op_a{"op_a", "NTC"}, op_b{"op_b", "NTC"};
inline constexpr Letter<blas::Diag> diag{"diag", "NU"};
inline constexpr Count k{"k"}, kl{"kl"}, ku{"ku"};
inline constexpr Number alpha{"alpha", 1}, beta{"beta", 0};
inline constexpr RealNumber real_alpha{"alpha", 1}, real_beta{"beta", 0};
inline constexpr In<2> a{"a"}, ab{"ab"};
inline constexpr In<1> ap{"ap"};
inline constexpr Out<2> out_a{"a"}, out_ab{"ab"};
inline constexpr Out<1> out_ap{"ap"};

struct Both {
  Rows<Scalars> single;
  Rows<Scalars, NoSecond, 1> batched;

  template <class Single, class Batched, class... Words>
  void operator()(const char* name, Single one, Batched many, const char* doc, const Words&... words) const {
    single(name, one, doc, words...);
    batched(name, many, doc, words...);
  }
};

}  // namespace weft::python
