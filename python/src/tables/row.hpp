#pragma once

// Compiles a table's row for each of its forms, and chooses the one that a call needs.

#include <weft/search.hpp>
#include <weft/sum.hpp>

#include "gpu/streams.hpp"
#include "tables/dtypes.hpp"

/// A name and its function, for a row.
#define WEFT_NAMED(prefix, name) #name, [](const auto&... arguments) { return prefix name(arguments...); }

namespace weft::python {

template <class Result>
auto widened(const Result& result) {
  if constexpr (std::is_integral_v<Result>) {
    return result;
  } else if constexpr (std::is_floating_point_v<Result>) {
    return double{result};
  } else {
    return std::complex<double>(result.real(), result.imag());
  }
}

/// Gives `work` an array for `info`, and reads it.
template <class Exec>
Outcome with_own_info(const Exec& exec, Value& info, int rank, index_t members, const std::function<void()>& work) {
  detail::require_no_capture("lapack", exec);
  const detail::Lease lease(exec, detail::bytes_of<index_t>(members));
  info.array = Array{lease.as<index_t>(), rank, {members}, {1}};
  work();
  const Kokkos::View<const index_t*, typename Exec::memory_space> infos(lease.as<index_t>(), members);
  const index_t member = weft::find_if(exec, infos, detail::Not<detail::EqualTo<index_t>>{{0}});
  if (member == members) return {};
  // The sum of one element brings it to the host.
  return Failure{weft::sum(exec, Kokkos::subview(infos, std::pair(member, member + 1))), member};
}

/// Which routines a row makes, and from which dtypes.
template <class Firsts, class Seconds = NoSecond, int BatchAxes = 0>
struct Rows {
  Table& table;
  const char* module;
  const char* returns = nullptr;

  /// `Function` takes an instance, and an argument for each word. An `Info` comes last, after an output.
  template <class Function, class... Words>
  void operator()(const char* name, Function /*function*/, const char* doc, const Words&... words) const {
    static_assert(sizeof...(Words) <= max_parameters);
    const auto& last = std::get<sizeof...(Words) - 1>(std::tie(words...));
    const char* raises = nullptr;
    if constexpr (requires { last.raises; }) raises = last.raises;
    table.push_back({module, name, doc, std::vector{words.describe(BatchAxes)...}, Firsts::accepted(),
                     Seconds::accepted(), BatchAxes != 0, returns, raises, Row<Function, Words...>::run});
  }

 private:
  template <class Function, class... Words>
  struct Row {
    static Outcome run(Call& call) {
      if constexpr (gpu::is_built) {
        if (call.stream) return run_on(gpu::instance_on(*call.stream), call);
      }
      return run_on(Kokkos::DefaultHostExecutionSpace(), call);
    }

    template <class Exec>
    static Outcome run_on(const Exec& exec, Call& call) {
      if constexpr ((std::is_same_v<Words, Info> || ...)) {
        if (Value& info = call.values[sizeof...(Words) - 1]; !info.array) {
          const index_t members = BatchAxes == 0 ? 1 : call.values[sizeof...(Words) - 2].array->extents[0];
          return with_own_info(exec, info, BatchAxes, members, [&] { choose_form(exec, call); });
        }
      }
      return choose_form(exec, call);
    }

    template <class Exec>
    static Outcome choose_form(const Exec& exec, const Call& call) {
      Outcome outcome;
      Firsts::choose(call.first, [&](auto first) {
        Seconds::choose(call.second, [&](auto second) {
          outcome = choose_sum<typename decltype(first)::type, typename decltype(second)::type>(exec, call);
        });
      });
      return outcome;
    }

    template <class First, class Second, class Exec>
    static Outcome choose_sum(const Exec& exec, const Call& call) {
      if constexpr ((may_widen<Words> || ...) && std::is_same_v<First, std::int32_t>) {
        if (call.widens_sums) return choose_rank<First, Second, std::int64_t>(exec, call);
      }
      return choose_rank<First, Second, First>(exec, call);
    }

    template <class First, class Second, class Sum, class Exec>
    static Outcome choose_rank(const Exec& exec, const Call& call) {
      constexpr std::index_sequence_for<Words...> places;
      if constexpr ((chooses_rank<Words> || ...)) {
        if (call.chosen_rank == 2 + BatchAxes)
          return apply<Form<Exec, First, Second, 2, BatchAxes, Sum>>(exec, call, places);
      }
      return apply<Form<Exec, First, Second, 1, BatchAxes, Sum>>(exec, call, places);
    }

    template <class Chosen, class Exec, std::size_t... Places>
    static Outcome apply(const Exec& exec, const Call& call, std::index_sequence<Places...> /*places*/) {
      if constexpr (std::is_void_v<decltype(Function()(exec, Words::template get<Chosen>(call.values[0])...))>) {
        Function()(exec, Words::template get<Chosen>(call.values[Places])...);
        return {};
      } else {
        return widened(Function()(exec, Words::template get<Chosen>(call.values[Places])...));
      }
    }
  };
};

}  // namespace weft::python
