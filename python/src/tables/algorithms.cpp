#include <weft/weft.hpp>

#include "tables/row.hpp"

namespace weft::python {
namespace {

using Reals = Dtypes<float, double>;
using Numbers = Dtypes<float, double, std::int32_t, std::int64_t>;
using Terms = Dtypes<float, double, std::int32_t, std::int64_t, Kokkos::complex<float>, Kokkos::complex<double>>;
using Keys = Dtypes<float, double, std::int32_t, std::int64_t, std::uint32_t, std::uint64_t>;

constexpr auto fill_from_either = []<class Real>(const auto& exec, const auto& out, EitherDistribution<Real> either,
                                                 std::uint64_t seed, std::uint64_t stream, std::uint64_t offset) {
  const Rng rng{seed, stream, offset};
  if constexpr (std::is_floating_point_v<Real>) {
    if (either.is_normal) return weft::fill_random(exec, out, Normal<Real>{either.first, either.second}, rng);
  }
  weft::fill_random(exec, out, Uniform<Real>{either.first, either.second}, rng);
};

constexpr auto add_or_skip = [](const auto& exec, const auto& values, const auto& indices, const auto& out,
                                bool skips) {
  skips ? weft::scatter_add(exec, values, indices, out, skip_outside) : weft::scatter_add(exec, values, indices, out);
};

}  // namespace

void add_algorithms(Table& table) {
  constexpr In<1> a{"a"}, b{"b"}, keys{"keys"};
  constexpr In<1, Typed::Second> indices{"indices"};
  constexpr Out<1, Typed::Second> order{"order"};
  constexpr In<one_or_two> src{"src"}, values{"values"};
  constexpr Out<one_or_two> dst{"dst"};
  constexpr Out<one_or_two, Typed::SumOfFirst> sums{"out"};
  constexpr Out<any_rank> out{"out"};

  Rows<Filled>{table, "weft"}(WEFT_NAMED(weft::, fill), "Sets each element.", out, Number{"value"});
  Rows<Moved>{table, "weft"}(WEFT_NAMED(weft::, copy), "Copies between any two layouts.", In<any_rank>{"src"},
                             Out<any_rank>{"dst"});
  Rows<Moved>{table, "weft"}(WEFT_NAMED(weft::, broadcast),
                             "Repeats `a` along each axis to fill `out`, as NumPy's `tile`.", In<any_rank>{"a"}, out);
  Rows<Numbers>{table, "weft"}("fill_random", fill_from_either,
                               "Fills with values that depend only on the keywords and on the index in C order. "
                               "Without a `seed`, each call draws a new one.",
                               out, Distribution{"distribution"}, Seed{"seed", 0}, Word{"stream", 0},
                               Word{"offset", 0});
  Rows<Reals>{table, "weft"}(WEFT_NAMED(weft::, cross), "r[i] = a[i] x b[i]. Each is n x 3, and `r` may be `a` or `b`.",
                             In<2>{"a"}, In<2>{"b"}, Out<2>{"r"});

  Rows<Compared>{table, "weft", "int"}(WEFT_NAMED(weft::, mismatch),
                                       "The first i with a[i] != b[i], or the shorter length.", a, b);
  Rows<Compared>{table, "weft", "bool"}(WEFT_NAMED(weft::, equal), "Whether the lengths and all elements are equal.", a,
                                        b);
  Rows<Compared>{table, "weft", "int"}(WEFT_NAMED(weft::, find), "The first i with a[i] == value, or the length.", a,
                                       Number{"value"});

  Rows<Moved, Indices>{table, "weft"}(WEFT_NAMED(weft::, gather), "dst[k] = src[indices[k]].", src, indices, dst);
  Rows<Moved, Indices>{table, "weft"}(WEFT_NAMED(weft::, scatter), "dst[indices[k]] = src[k]. The indices must differ.",
                                      src, indices, dst);
  Rows<Keys, Indices>{table, "weft"}(WEFT_NAMED(weft::, argsort), "The order of a stable sort, with each NaN last.",
                                     keys, order);
  Rows<Keys, Moved>{table, "weft"}(WEFT_NAMED(weft::, sort_by_key), "Sorts the keys stably, and the items with them.",
                                   Out<1>{"keys"}, Out<one_or_two, Typed::Second>{"items"});
  Rows<Indices, Indices>{table, "weft"}(WEFT_NAMED(weft::, bin), "Bin b gets order[offsets[b]:offsets[b + 1]].", keys,
                                        Out<1, Typed::Second>{"offsets"}, order);

  Rows<Terms>{table, "weft", "typing.Any"}(WEFT_NAMED(weft::, sum), "The sum, with the same bits on each device.",
                                           In<1>{"values"});
  Rows<Numbers, Indices>{table, "weft"}(WEFT_NAMED(weft::, segment_sum),
                                        "out[s] = the sum of values[offsets[s]:offsets[s + 1]].", values,
                                        In<1, Typed::Second>{"offsets"}, sums);
  Rows<Numbers, Indices>{table, "weft"}(
      "scatter_add", add_or_skip,
      "out[indices[k]] += values[k], reproducibly. An index outside `out` is an error, unless `skip_outside` is set.",
      values, indices, sums, Flag{"skip_outside", 0});
}

}  // namespace weft::python
