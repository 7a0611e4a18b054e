#pragma once

// The boundary: checks a routine's Views and reduces them to the operands of its algorithm.

#include <weft/blas/detail/algorithms.hpp>
#include <weft/blas/detail/shapes.hpp>
#include <weft/detail/base/checks.hpp>
#include <weft/detail/base/packet.hpp>
#include <weft/detail/exec/spaces.hpp>
#include <weft/seq.hpp>

namespace weft::blas::detail {

/// The first argument of a batched routine's shared form.
template <class Exec, class Results>
struct Batch;
template <class Where>
inline constexpr bool is_batch = false;
template <class Exec, class Results>
inline constexpr bool is_batch<Batch<Exec, Results>> = true;

/// The first argument of a routine that is not device-wide.
template <class Where>
concept Worker = std::is_same_v<Where, Sequential> || Kokkos::is_team_handle_v<Where> || is_batch<Where>;
template <class Exec>
concept DeviceWide = !Worker<Exec>;

/// A View of std::complex.
template <class Scalar, class View>
void require_aligned([[maybe_unused]] const char* routine, [[maybe_unused]] const View& view) {
  if constexpr (KokkosView<View> && !std::is_same_v<value_of<View>, typename InKokkos<value_of<View>>::type>) {
    weft::detail::require(weft::detail::misalignment(view.data(), alignof(Scalar)) == 0, routine,
                          "a View of std::complex must start at an address that is aligned as Kokkos::complex is",
                          view);
  }
}

/// The scalars of a routine follow its output, so a literal such as 1 converts.
template <class Out>
using ScalarOf = typename InKokkos<value_of<Out>>::type;
template <class Out>
using Real = typename RealOf<ScalarOf<Out>>::type;

/// One device-wide call of a routine, which writes `Out`.
template <class Exec, class Out>
class Call : public Shapes<Call<Exec, Out>, ScalarOf<Out>> {
 public:
  using Scalar = ScalarOf<Out>;

  template <class... Ins>
  Call(const char* routine, const Exec& /*exec*/, const Out& out, const Ins&... ins) : m_routine(routine) {
    static_assert(Kokkos::is_execution_space_v<Exec>, "weft: the first argument must be an execution space instance");
    static_assert((KokkosView<Out> && ... && KokkosView<Ins>), "weft: the operands of a BLAS routine must be Views");
    static_assert(std::is_same_v<Real<Out>, float> || std::is_same_v<Real<Out>, double>,
                  "weft: the BLAS takes float, double, and Kokkos::complex of each");
    static_assert((std::is_same_v<ScalarOf<Ins>, Scalar> && ...),
                  "weft: the operands of a BLAS routine must have one value type");
    require_reachable<Exec, Out, Ins...>();
    require_writable<Out>();
    require_disjoint(routine, out, ins...);
    (require_aligned<Scalar>(routine, out), ..., require_aligned<Scalar>(routine, ins));
  }

  const char* routine() const { return m_routine; }

  template <class... Views>
  KOKKOS_FUNCTION void require(bool holds, const char* rule, const Views&... views) const {
    KOKKOS_IF_ON_HOST((weft::detail::require(holds, m_routine, rule, views...);))
  }

  /// A wrong operand gets one sentence, and gives no more errors.
  template <int Rank, class View>
  KOKKOS_FUNCTION auto strided([[maybe_unused]] const View& view) const {
    static_assert(Rank != 1 || rank_of<View> == 1, "weft: a vector or a packed matrix must be a View of rank 1");
    static_assert(Rank != 2 || rank_of<View> == 2, "weft: a full or band matrix must be a View of rank 2");
    using Element = std::conditional_t<std::is_same_v<View, Out>, Scalar, const Scalar>;
    Strided<Element, Rank> reduced{};
    if constexpr (KokkosView<View> && rank_of<View> == Rank) {
      KOKKOS_IF_ON_HOST(
          (const auto given = weft::detail::writer(view);
           reduced = {reinterpret_cast<Element*>(weft::detail::bytes_at(given.first)), given.extents, given.strides};))
    }
    return reduced;
  }

  template <class View>
  Vector<const Scalar> input(const View& x) const {
    const auto vector = strided<1>(x);
    return {vector.first, vector.extents, vector.strides};
  }
  Vector<Scalar> output(const Out& x) const { return strided<1>(x); }

 private:
  const char* m_routine;
};

}  // namespace weft::blas::detail
