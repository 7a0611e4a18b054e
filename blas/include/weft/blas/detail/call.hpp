#pragma once

// The one front end. A routine's first argument says where it runs, and so which kind of call checks and runs it.

#include <tuple>
#include <weft/blas/detail/kernel_call.hpp>
#include <weft/blas/detail/library_call.hpp>

namespace weft::blas::detail {

template <int Outputs, class... Operands>
inline constexpr bool are_writable = [] {
  int number = 0;
  return ((number++ >= Outputs || !std::is_const_v<ElementIn<Operands>>)&&...);
}();

template <int Outputs, class Scalar, class Exec, int BatchAxes, class Results, class... Operands>
KOKKOS_FUNCTION auto library_call(const Launch<Exec, BatchAxes, Results>& launch,
                                  [[maybe_unused]] const Operands&... operands) {
  static_assert(ExecutionSpace<Exec>,
                "weft: the first argument must be an execution space instance, a team's member or weft::seq");
  if constexpr (ExecutionSpace<Exec>) {
    LibraryCall<Exec, BatchAxes, Results, Scalar> call(launch);
    KOKKOS_IF_ON_HOST((call.template check_operands<Outputs>(operands...);))
    return call;
  } else {
    return KernelCall<Sequential, Scalar, false>(launch.routine, seq);  // which gives no more errors
  }
}

/// The first operand gives the scalar, and the first `Outputs` are written.
template <int Outputs = 1, class Where, class First, class... Others>
KOKKOS_FORCEINLINE_FUNCTION auto call_of([[maybe_unused]] const char* routine, const Where& where, First& first,
                                         Others&... others) {
  using Scalar = ScalarIn<First>;
  static_assert(std::is_same_v<RealIn<First>, float> || std::is_same_v<RealIn<First>, double>,
                "weft: the BLAS takes float, double, and Kokkos::complex of each");
  static_assert(are_writable<Outputs, First, Others...>, "weft: an output must not have a const value type");
  if constexpr (InKernel<Where>) {
    constexpr bool unrolls = is_alone<Where> && (can_unroll<First> && ... && can_unroll<Others>);
    const KernelCall<Where, Scalar, unrolls> call(routine, where);
    call.template require_own_starts<Outputs>(first, others...);
    return call;
  } else if constexpr (requires { where.results; }) {
    return detail::library_call<Outputs, Scalar>(where, first, others...);
  } else {
    return detail::library_call<Outputs, Scalar>(Launch<Where, 0>{routine, where}, first, others...);
  }
}

/// Calls `routine(launch, arguments...)` without the last argument, which takes the results.
template <int BatchAxes, class Exec, class Routine, class... Arguments>
void call_with_results(const char* name, const Exec& exec, const Routine& routine, const Arguments&... arguments) {
  constexpr std::size_t last = sizeof...(Arguments) - 1;
  const std::tuple<const Arguments&...> all(arguments...);
  using Results = std::tuple_element_t<last, std::tuple<Arguments...>>;
  static_assert(ViewLike<Results>, "weft: the last argument must be a View for the results");
  [&]<std::size_t... Place>(std::index_sequence<Place...> /*places*/) {
    routine(Launch<Exec, BatchAxes, Results>{name, exec, &std::get<last>(all)}, std::get<Place>(all)...);
  }
  (std::make_index_sequence<last>{});
}

}  // namespace weft::blas::detail

/// Follows a routine without a result. It declares the batched form, and the sentence for a call that matches nothing.
#define WEFT_FORMS(library, name, listed)                                                                   \
  WEFT_USAGE(name, "(exec, " listed "), of Views and weft's enums");                                        \
  namespace batched {                                                                                       \
  /** The routine of this name for each member, with the batch as the first axis of each operand. */        \
  template <class Exec, class... Arguments>                                                                 \
  void name(const Exec& exec, const Arguments&... arguments) {                                              \
    library::name(::weft::blas::detail::Launch<Exec, 1>{#library "::batched::" #name, exec}, arguments...); \
  }                                                                                                         \
  }                                                                                                         \
  static_assert(true)

#define WEFT_FORWARD_RESULTS(library, name, batch_axes, label) \
  ::weft::blas::detail::call_with_results<batch_axes>(         \
      label, exec, [](const auto&... given) { static_cast<void>(library::name(given...)); }, arguments...)

/// The same for a routine with a result, which also gets a form without a fence.
#define WEFT_FORMS_WITH_RESULT(library, name, listed)                                                     \
  WEFT_USAGE(name, "(exec, " listed "), of Views and weft's enums");                                      \
  /** The routine of this name without a fence. Its result goes to a View of rank 0, which comes last. */ \
  template <class Exec, class... Arguments>                                                               \
  void name##_async(const Exec& exec, const Arguments&... arguments) {                                    \
    WEFT_FORWARD_RESULTS(library, name, 0, #library "::" #name);                                          \
  }                                                                                                       \
  namespace batched {                                                                                     \
  /** The routine of this name for each member. The results go to a View of rank 1, which comes last. */  \
  template <class Exec, class... Arguments>                                                               \
  void name(const Exec& exec, const Arguments&... arguments) {                                            \
    WEFT_FORWARD_RESULTS(library, name, 1, #library "::batched::" #name);                                 \
  }                                                                                                       \
  }                                                                                                       \
  static_assert(true)
