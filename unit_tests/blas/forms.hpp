#pragma once

// Calls a routine in a trial's form, so that one sweep checks them all.

#include <string_view>
#include <tuple>

#include "blas/trial.hpp"

namespace test {

enum class Role { Input, Output, Work };

template <class T, class Exec, int Rank, Role Use>
struct Argument {
  const Sample<T, Exec>& sample;
};

template <int Rank, class T, class Exec>
Argument<T, Exec, Rank, Role::Input> in(const Sample<T, Exec>& sample) {
  return {sample};
}
template <int Rank, class T, class Exec>
Argument<T, Exec, Rank, Role::Output> out(const Sample<T, Exec>& sample) {
  return {sample};
}
/// Only a kernel takes it.
template <class T, class Exec>
Argument<T, Exec, 1, Role::Work> work(const Sample<T, Exec>& sample) {
  return {sample};
}

template <class Value>
const Value& plain(const Value& value) {
  return value;
}
template <class T, class Exec, int Rank, Role Use>
auto plain(const Argument<T, Exec, Rank, Use>& argument) {
  return argument.sample.template view<Rank>();
}

template <class Value>
auto unless_work(const Value& value) {
  return std::tuple(plain(value));
}
template <class T, class Exec>
auto unless_work(const Argument<T, Exec, 1, Role::Work>& /*work*/) {
  return std::tuple();
}

/// An argument as a batch takes it.
template <class Value>
struct Repeated {
  Value value;

  Repeated(const Value& given, index_t /*members*/, Dice& /*dice*/) : value(given) {}
  auto arguments() const { return std::tuple(value); }
  void collect() const {}
};

/// Each member is the same, in any layout. Each must get the same result, which goes back to the sample. A member's own
/// call may round by its alignment.
template <class T, class Exec, int Rank, Role Use>
struct Repeated<Argument<T, Exec, Rank, Use>> {
  const Sample<T, Exec>& one;
  Sample<T, Exec> all;

  Repeated(const Argument<T, Exec, Rank, Use>& given, index_t members, Dice& dice)
      : one(given.sample), all(repeated(one, Use == Role::Input && dice.roll(0, 3) == 0 ? 1 : members, dice)) {}

  auto arguments() const {
    if constexpr (Use == Role::Work) {
      return std::tuple();
    } else {
      return std::tuple(all.template view<Rank + 1>());
    }
  }

  void collect() const {
    if (Use != Role::Output) return;
    const std::vector<T> values = all.values();
    std::vector<T> first;
    index_t different = 0;
    double largest = 0;
    for (const T& value : values)
      largest = std::isfinite(Kokkos::abs(value)) ? std::max<double>(largest, Kokkos::abs(value)) : largest;
    const double rounding = 8 * largest * std::numeric_limits<decltype(Kokkos::abs(T()))>::epsilon();
    const auto same = [&](auto a, auto b) { return a == b || std::abs(a - b) <= rounding || (a != a && b != b); };
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (k % all.extents()[0] == 0) first.push_back(values[k]);
      const T& value = values[k];
      different +=
          same(Kokkos::real(value), Kokkos::real(first.back())) && same(Kokkos::imag(value), Kokkos::imag(first.back()))
              ? 0
              : 1;
    }
    EXPECT_EQ(different, 0) << all.describe();
    one.assign(first);
  }

 private:
  static Sample<T, Exec> repeated(const Sample<T, Exec>& sample, index_t members, Dice& dice) {
    Extents extents{members};
    extents.insert(extents.end(), sample.extents().begin(), sample.extents().begin() + Rank);
    std::vector<T> values;
    for (const T& value : sample.values()) values.insert(values.end(), members, value);
    return {Placement::random(extents, dice), values, sample.guard()};
  }
};

/// A tuple for device code.
template <class... Values>
struct Bound {
  template <class Routine, class... Earlier>
  KOKKOS_FUNCTION auto pass_to(Routine routine, const Earlier&... earlier) const {
    return routine(earlier...);
  }
};
template <class First, class... Others>
struct Bound<First, Others...> {
  First first;
  Bound<Others...> others;

  explicit Bound(const First& value, const Others&... rest) : first(value), others{rest...} {}

  template <class Routine, class... Earlier>
  KOKKOS_FUNCTION auto pass_to(Routine routine, const Earlier&... earlier) const {
    return others.pass_to(routine, earlier..., first);
  }
};

template <class Routine, class Arguments, class Result>
struct CallInKernel {
  Arguments arguments;
  bool is_alone;
  Result* least_and_greatest;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    if (!is_alone) return call(team);
    Kokkos::single(Kokkos::PerTeam(team), [&] { call(weft::Sequential{}); });
  }

  template <class Where>
  KOKKOS_FUNCTION void call(const Where& where) const {
    if constexpr (std::is_void_v<decltype(arguments.pass_to(Routine{}, where))>) {
      arguments.pass_to(Routine{}, where);
    } else {
      const Result result = arguments.pass_to(Routine{}, where);
      Kokkos::atomic_min(least_and_greatest, result);
      Kokkos::atomic_max(least_and_greatest + 1, result);
    }
  }
};

/// Each kernel is compiled anew, so two scalars stand for the four.
template <class T>
inline constexpr bool is_called_in_kernels = std::is_same_v<T, double> || std::is_same_v<T, ComplexFloat>;

/// nvcc takes seconds over each. So on a device one scalar serves, and a routine or two for each task and storage.
template <class Routine, class Exec, class T>
inline constexpr bool has_kernel = weft::detail::is_host<Exec>
                                       ? is_called_in_kernels<T>
                                       : std::is_same_v<T, ComplexFloat>&& std::string_view(
                                             " tpmv trsv tbsm hpmv gbmv hemm her2k pack potrf pbtrf pptrs pp_logdet "
                                             "pptri pbtri gtsv ptsv gbtrf gbtrs ")
                                                 .find(Routine::word) != std::string_view::npos;

/// Returns the routine's result, or 0 if `Routine::has_result` is false. A batch stands in for a form that is missing.
template <class Routine, class Result = index_t, class Exec, class T, class... Arguments>
Result call(Trial<Exec, T>& t, const Arguments&... arguments) {
  if (t.form == Form::DeviceWide) {
    if constexpr (Routine::has_result) {
      const Sample<Result, Exec> result(std::vector<Result>{9});
      const auto given = std::tuple_cat(std::tuple(t.exec), unless_work(arguments)...);
      if (t.dice.flip()) return std::apply([](const auto&... each) { return Routine::device_wide(each...); }, given);
      std::apply([&](const auto&... each) { Routine::without_fence(each..., result.template view<0>()); }, given);
      return result.values()[0];
    } else {
      return Routine::device_wide(t.exec, plain(arguments)...), 0;
    }
  }
  if constexpr (has_kernel<Routine, Exec, T>) {
    if (t.form == Form::Team || t.form == Form::Alone) {
      using Limits = std::numeric_limits<Result>;
      const Sample<Result, Exec> results(std::vector{Limits::max(), Limits::lowest()});
      using Given = Bound<std::decay_t<decltype(plain(arguments))>...>;
      const CallInKernel<Routine, Given, Result> kernel{Given(plain(arguments)...), t.form == Form::Alone,
                                                        results.view().data()};
      const int lanes = std::min(t.dice.pick({1, 1, 4, 8}), Kokkos::TeamPolicy<Exec>::vector_length_max());
      const int most = Kokkos::TeamPolicy<Exec>(1, 1, lanes).team_size_max(kernel, Kokkos::ParallelForTag{});
      Kokkos::parallel_for(Kokkos::TeamPolicy<Exec>(1, std::min(most, t.dice.pick({1, 2, 3, 13, 32})), lanes), kernel);
      if (!Routine::has_result) return 0;
      const std::vector<Result> both = results.values();
      EXPECT_EQ(both[0], both[1]) << "the members differ";
      return both[0];
    }
  }
  const auto members = t.dice.template pick<index_t>({1, 2, 5, 37});
  const std::tuple<Repeated<Arguments>...> batch{Repeated<Arguments>(arguments, members, t.dice)...};
  const Sample<Result, Exec> result(std::vector<Result>(1));
  const Repeated<Argument<Result, Exec, 0, Role::Output>> results(out<0>(result), members, t.dice);
  std::apply(
      [&](const auto&... each) {
        const auto run = [&](const auto&... given) { Routine::batched(t.exec, given...); };
        if constexpr (Routine::has_result) {
          std::apply(run, std::tuple_cat(each.arguments()..., results.arguments()));
        } else {
          std::apply(run, std::tuple_cat(each.arguments()...));
        }
        (each.collect(), ...);
      },
      batch);
  results.collect();
  return result.values()[0];
}

}  // namespace test

/// Declares the forms of a routine for `call`, under its own name.
#define FORMS_OF(library, name, ...)                                       \
  struct name {                                                            \
    static constexpr const char* word = " " #name " ";                     \
    static constexpr bool has_result = false __VA_OPT__(|| true);          \
    template <class... Arguments>                                          \
    static auto device_wide(const Arguments&... arguments) {               \
      return weft::library::name(arguments...);                            \
    }                                                                      \
    template <class... Arguments>                                          \
    static void batched(const Arguments&... arguments) {                   \
      weft::library::batched::name(arguments...);                          \
    }                                                                      \
    template <class... Arguments>                                          \
    KOKKOS_FUNCTION auto operator()(const Arguments&... arguments) const { \
      return weft::library::name(arguments...);                            \
    }                                                                      \
    __VA_ARGS__                                                            \
  };
#define FORMS_WITH_RESULT(name) \
  FORMS_OF(                     \
      lapack, name, static void without_fence(const auto&... arguments) { weft::lapack::name##_async(arguments...); })
