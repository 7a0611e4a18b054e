#include <Kokkos_StdAlgorithms.hpp>
#include <algorithm>
#include <weft/copy.hpp>
#include <weft/fill.hpp>
#include <weft/search.hpp>

#include "common.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <thrust/find.h>
#include <thrust/mismatch.h>

#include "thrust_policy.hpp"
#endif

namespace perf {

struct Search {
  bool two_inputs;
  index_t n;
  index_t hit;
  index_t shift_a = 0;  ///< elements from an aligned address
  index_t shift_b = 0;
  bool one_thread = false;
};

template <class Exec, class T>
void run_search(Contest& contest, const Search& search) {
  const index_t n = search.n;
  const auto sequence = [&](index_t shift) {
    return Kokkos::subview(allocate<Kokkos::View<T*, Exec>>(n + shift), std::pair(shift, shift + n));
  };
  const auto a = sequence(search.shift_a);
  const auto b = sequence(search.shift_b);
  constexpr T absent = 100;
  weft::fill_random(Exec(), a, weft::Uniform<T>{0, absent}, {});
  weft::copy(Exec(), a, b);
  if (search.hit < n) weft::fill(Exec(), Kokkos::subview(a, search.hit), absent);

  bool all_right = true;
  const auto entrant = [&](const char* name, const std::function<index_t()>& mismatch,
                           const std::function<index_t()>& find) {
    return Entrant{name,
                   [&, call = search.two_inputs ? mismatch : find] { all_right = call() == search.hit && all_right; }};
  };
  namespace kokkos = Kokkos::Experimental;
  const T* first = a.data();
  const T* other = b.data();
  std::vector<Entrant> entrants{
      entrant(
          "weft", [&] { return weft::mismatch(Exec(), a, b); }, [&] { return weft::find(Exec(), a, absent); }),
      entrant(
          "Kokkos", [&] { return kokkos::mismatch(Exec(), a, b).first - kokkos::begin(a); },
          [&] { return kokkos::find(Exec(), a, absent) - kokkos::begin(a); })};
#ifdef KOKKOS_ENABLE_CUDA
  ThrustPolicy policy;
  if constexpr (on_gpu<Exec>) {
    entrants.push_back(entrant(
        "Thrust", [&] { return thrust::mismatch(policy(), first, first + n, other).first - first; },
        [&] { return thrust::find(policy(), first, first + n, absent) - first; }));
  }
#endif
  if constexpr (!on_gpu<Exec>) {
    if (search.one_thread) {
      entrants = {entrant(
          "weft", [&] { return weft::mismatch(weft::seq, a, b); }, [&] { return weft::find(weft::seq, a, absent); })};
    }
    entrants.push_back(entrant(
        "std", [&] { return std::mismatch(first, first + n, other).first - first; },
        [&] { return std::find(first, first + n, absent) - first; }));
  }
  const index_t bytes = std::min(n, search.hit + 1) * index_t{sizeof(T)} * (search.two_inputs ? 2 : 1);
  contest.run(backend<Exec>().read, static_cast<double>(bytes), entrants);
  contest.check(all_right);
}

template <class Exec, class T>
void add_searches(const std::string& type) {
  const index_t n = backend<Exec>().fitted(index_t{1} << 30, index_t{1} << 27, 2) / index_t{sizeof(T)};
  const auto add = [&](const std::string& outcome, const Search& search) {
    add_contest(backend<Exec>(), search.two_inputs ? "mismatch" : "find", count_text(n) + ' ' + type + ", " + outcome,
                search.one_thread     ? "one thread"
                : search.shift_a == 0 ? "aligned"
                                      : "unaligned",
                [=](Contest& contest) { run_search<Exec, T>(contest, search); });
  };
  add("equal", {true, n, n});
  add("equal", {true, n, n, 1, 6});
  if (!on_gpu<Exec>) add("equal", {true, n, n, 0, 0, true});
  if (sizeof(T) == 4) {
    add("hit at 1%", {true, n, n / 100});
    add("hit at 0", {true, n, 0});
  }
  add("no hit", {false, n, n, 1});
}

void add_search() {
  on_each_backend([]<class Exec>(const Exec& /*exec*/) {
    add_searches<Exec, std::int32_t>("int32");
    add_searches<Exec, std::uint8_t>("uint8");
    add_searches<Exec, std::int16_t>("int16");
    add_searches<Exec, double>("double");
  });
}

}  // namespace perf
