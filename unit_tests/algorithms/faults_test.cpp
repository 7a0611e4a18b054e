// Inputs that once gave a wrong result without a word, and their relatives.

#include <numeric>
#include <set>
#include <thread>
#include <weft/weft.hpp>

#include "support/records.hpp"

namespace test {

struct Point {
  double x, y;
  bool operator==(const Point&) const = default;
};
WEFT_RECORD(Point, x, y);

struct Linked {
  int* next;
  int* ends[2];
  std::int32_t place;
  bool operator==(const Linked&) const = default;
};
WEFT_RECORD(Linked, next, ends, place);

struct Huge {
  double values[5000];
  KOKKOS_FUNCTION bool operator==(const Huge& other) const {
    for (int k = 0; k < 5000; ++k) {
      if (values[k] != other.values[k]) return false;
    }
    return true;
  }
};
WEFT_RECORD(Huge, values);

using Points = std::vector<Point>;

SUITE_ON_EACH_SPACE(Faults);

template <class Exec, class R>
void write_through_each_kind_of_parameter(const R& p) {
  weft::for_each(
      "rvalue", Exec(), p, KOKKOS_LAMBDA(index_t, Point && point) { point.x += 10; });
  weft::for_each(
      "lvalue", Exec(), p, KOKKOS_LAMBDA(index_t, Point & point) { point.y += 20; });
  weft::for_each(
      "row", Exec(), p, KOKKOS_LAMBDA(index_t, weft::Row<Point> && row) { row.x += 100; });
  weft::for_each(
      "copy", Exec(), p, KOKKOS_LAMBDA(index_t i, Point point) {
        point.x = -1;
        p[i].y += point.x;
      });
}

TYPED_TEST(Faults, ForEachStoresWhatAReferenceWrites) {
  for_each_layout([](auto layout) {
    const auto p = records_of<decltype(layout), TypeParam>(Points(9, {1, 2}));
    write_through_each_kind_of_parameter<TypeParam>(p);
    EXPECT_TRUE(same_values(values_of(p), Points(9, {111, 21})));
  });
}

struct TakesOne {
  KOKKOS_FUNCTION double operator()(index_t /*i*/, Point&& point) const { return point.x--; }
};

TYPED_TEST(Faults, TransformSumStoresWhatAReferenceWrites) {
  const auto p = records_of<weft::SoA, TypeParam>(Points(9, {3, 2}));
  EXPECT_EQ(weft::transform_sum(TypeParam(), p, TakesOne{}), 27);
  EXPECT_TRUE(same_values(values_of(p), Points(9, {2, 2})));
}

/// As a ScatterView does on one thread, where it needs neither copies nor atomics.
struct CountsInCell {
  double* cells;
  KOKKOS_FUNCTION void operator()(index_t /*i*/, weft::Row<Linked> row) const { cells[row.place] += 1; }
};

TEST(HostFaults, CallsOfForEachOnOneThreadMayWriteOneElement) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  const auto check = [](auto layout) {
    constexpr index_t n = 65'536;
    const weft::Records<Linked, decltype(layout), Host> p("p", n);
    double cell = 0;
    // Inside a kernel a call has one thread.
    Kokkos::parallel_for(Range<Host>(0, 1),
                         [&](index_t /*only*/) { weft::for_each("count", Host(), p, CountsInCell{&cell}); });
    EXPECT_EQ(cell, n);
  };
  check(weft::SoA{});
  check(weft::AoSoA<16>{});
}

TYPED_TEST(Faults, AFieldKeepsItsRecordsAlive) {
  const TypeParam exec;
  for_each_layout([&](auto layout) {
    const auto make = [] { return records_of<decltype(layout), TypeParam>(Points(300, {1, 2})); };
    const auto y = weft::field<&Point::y>(make());
    const auto both = weft::fields<&Point::x, &Point::y>(weft::subrange(make(), 100, 300));
    weft::RecordVector<Point, decltype(layout), TypeParam> q("q");
    q.append(exec, make());
    const auto x = weft::field<&Point::x>(q.records());
    q.resize(exec, 3000);
    const std::array in_their_place{records_of<decltype(layout), TypeParam>(Points(300, {7, 7})),
                                    records_of<decltype(layout), TypeParam>(Points(300, {7, 7}))};
    EXPECT_EQ(weft::sum(exec, y), 600);
    EXPECT_EQ(weft::sum(exec, x), 300);
    EXPECT_EQ(x.label(), "q");
    const Sample<double, TypeParam> copied(Placement::compact({200, 2}), 0);
    weft::copy(exec, both, copied.template view<2>());
    EXPECT_EQ(copied.values().back(), 2);
  });
}

TYPED_TEST(Faults, RepeatedReservesGrowGeometrically) {
  weft::RecordVector<Point, weft::SoA, TypeParam> q("q");
  std::set<index_t> capacities;
  for (int round = 0; round < 1000; ++round) {
    q.reserve(TypeParam(), q.size() + 10);
    q.resize(TypeParam(), q.size() + 10);
    capacities.insert(q.capacity());
  }
  EXPECT_LE(capacities.size(), 20);
}

TYPED_TEST(Faults, IndicesMayBeAFieldOfTheDestination) {
  constexpr int n = 3000;
  std::vector<Linked> sources(n);
  std::vector<Linked> targets(n);
  for (int k = 0; k < n; ++k) {
    sources[k].place = k / 2;
    targets[k].place = n - 1 - k;
  }
  const std::vector<Linked> reversed(sources.rbegin(), sources.rend());
  for_each_layout([&](auto layout) {
    const auto src = records_of<weft::SoA, TypeParam>(sources);
    auto dst = records_of<decltype(layout), TypeParam>(targets);
    weft::scatter(TypeParam(), src, weft::field<&Linked::place>(dst), dst);
    EXPECT_TRUE(same_values(values_of(dst), reversed));

    dst = records_of<decltype(layout), TypeParam>(targets);
    weft::gather(TypeParam(), src, weft::field<&Linked::place>(weft::subrange(dst, 0, n - 1)),
                 weft::subrange(dst, 1, n));
    const std::vector<Linked> gathered = values_of(dst);
    EXPECT_TRUE(std::equal(gathered.begin() + 1, gathered.end(), reversed.begin()));
  });
}

TYPED_TEST(Faults, RecordsOverlapInAnyField) {
  const TypeParam exec;
  using SoA = weft::Records<Point, weft::SoA, TypeParam>;
  const Sample<double, TypeParam> buffer(std::vector<double>(1024, 1));
  double* data = buffer.view().data();
  const SoA narrow(data, 100);
  const SoA wide(data, 200);
  const SoA on_second_column(data + 128, 100);
  const weft::Records<Point, weft::AoS, TypeParam> structs(data + 128, 100);
  const Sample<int, TypeParam> order(std::vector<int>(100));
  const std::string overlap = "share no element";
  EXPECT_TRUE(refuses([&] { weft::copy(exec, narrow, weft::subrange(wide, 0, 100)); }, overlap));
  EXPECT_TRUE(refuses([&] { weft::copy(exec, narrow, weft::subrange(wide, 100, 200)); }, overlap));
  EXPECT_TRUE(refuses([&] { weft::copy(exec, narrow, on_second_column); }, overlap));
  EXPECT_TRUE(refuses([&] { weft::gather(exec, narrow, order.view(), structs); }, overlap));
  weft::copy(exec, narrow, narrow);
  weft::copy(exec, weft::subrange(wide, 0, 100), weft::subrange(wide, 100, 200));
  EXPECT_EQ(buffer.values(), std::vector<double>(1024, 1));
}

struct IsOdd {
  KOKKOS_FUNCTION bool operator()(int value) const { return value % 2 != 0; }
};

TYPED_TEST(Faults, OnlyFillTakesAnOutputThatOverlapsItself) {
  const TypeParam exec;
  using Matrix = Kokkos::View<int**, Kokkos::LayoutStride, TypeParam>;
  const Kokkos::View<int**, TypeParam> in("in", 4, 3);
  const Sample<int, TypeParam> order(std::vector{0, 1, 2, 3});
  for (const auto& [down, across] : {std::pair{0, 0}, {0, 1}, {1, 1}, {2, 3}}) {
    const Sample<int, TypeParam> buffer(std::vector<int>(13));
    const Matrix out(buffer.view().data(), Kokkos::LayoutStride(4, down, 3, across));
    const std::string own = "an element of its own";
    EXPECT_TRUE(refuses([&] { weft::copy(exec, in, out); }, own));
    EXPECT_TRUE(refuses([&] { weft::broadcast(exec, in, out); }, own));
    EXPECT_TRUE(refuses([&] { weft::cross(exec, in, in, out); }, own));
    EXPECT_TRUE(refuses([&] { weft::fill_random(exec, out, weft::Uniform<int>{1, 9}, {}); }, own));
    EXPECT_TRUE(refuses([&] { weft::scatter(exec, in, order.view(), out); }, own));
    if (down == 0) {
      const auto column = Kokkos::subview(out, Kokkos::ALL, 0);
      EXPECT_TRUE(refuses([&] { weft::copy_if(exec, order.view(), column, IsOdd{}); }, own));
      EXPECT_TRUE(refuses([&] { weft::remove_if(exec, column, IsOdd{}); }, own));
    }
    std::vector<int> expected(13);
    EXPECT_EQ(buffer.values(), expected);

    weft::fill(exec, out, 7);
    for (int k = 0; k < 12; ++k) expected[k % 4 * down + k / 4 * across] = 7;
    EXPECT_EQ(buffer.values(), expected);
  }

  const Sample<Point, TypeParam> point(Points(1));
  weft::fill(exec,
             Kokkos::View<Point*, Kokkos::LayoutStride, TypeParam>(point.view().data(), Kokkos::LayoutStride(9, 0)),
             {3, 4});
  EXPECT_TRUE(same_values(point.values(), Points{{3, 4}}));
}

TYPED_TEST(Faults, AnInputMayRepeatAnElement) {
  const Sample<int, TypeParam> in(std::vector{1, 2});
  const Kokkos::View<int**, Kokkos::LayoutStride, TypeParam> rows(in.view().data(), Kokkos::LayoutStride(300, 0, 2, 1));
  const Sample<int, TypeParam> out(Placement::compact({300, 2}), 0);
  weft::copy(TypeParam(), rows, out.template view<2>());
  std::vector<int> expected(300, 1);
  expected.resize(600, 2);
  EXPECT_EQ(out.values(), expected);
}

TYPED_TEST(Faults, PointerMembersAreFieldsLikeAnyOther) {
  const TypeParam exec;
  int places[3] = {};
  for_each_layout([&](auto layout) {
    std::vector<Linked> values(7, {places, {places + 1, places + 1}, 5});
    const auto p = records_of<decltype(layout), TypeParam>(values);
    weft::fill(exec, weft::field<&Linked::ends>(weft::subrange(p, 2, 4)), places + 2);
    weft::fill(exec, weft::field<&Linked::next>(weft::subrange(p, 3, 4)), nullptr);
    values[2] = {places, {places + 2, places + 2}, 5};
    values[3] = {nullptr, {places + 2, places + 2}, 5};
    EXPECT_EQ(weft::find(exec, weft::field<&Linked::next>(p), static_cast<int*>(nullptr)), 3);

    const weft::Records<Linked, weft::SoA, TypeParam> copied("copied", 7);
    weft::copy(exec, p, copied);
    weft::copy(exec, weft::field<&Linked::ends>(p), weft::field<&Linked::ends>(copied));
    EXPECT_TRUE(same_values(values_of(copied), values));
  });
}

TYPED_TEST(Faults, AValueMayBeLargerThanAKernelsArguments) {
  const TypeParam exec;
  std::vector<Huge> values(3);
  std::iota(std::begin(values[1].values), std::end(values[1].values), 1.0);
  values[2] = values[1];
  const Sample<Huge, TypeParam> out{std::vector<Huge>(3)};
  weft::fill(exec, Kokkos::subview(out.view(), std::pair(1, 3)), values[1]);
  EXPECT_TRUE(out.values() == values);
  EXPECT_EQ(weft::find(exec, out.view(), values[1]), 1);

  const weft::Records<Huge, weft::AoS, TypeParam> records("records", 3);
  weft::fill(exec, weft::subrange(records, 1, 3), values[1]);
  EXPECT_TRUE(values_of(records) == values);
}

/// Lets nvcc accept a host function where weft's kernels could call one on the device.
struct OnHostOnly {
  const std::function<void()>* slow;

  template <class... Arguments>
  KOKKOS_FUNCTION bool operator()(const Arguments&... /*arguments*/) const {
    KOKKOS_IF_ON_HOST(((*slow)();))
    return false;
  }
};

TEST(HostFaults, SlowFunctionsOfAUserGetAllThreads) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  const auto threads_in = [](const auto& call) {
    std::mutex mutex;
    std::set<std::thread::id> threads;
    const std::function<void()> slow = [&] {
      std::this_thread::sleep_for(std::chrono::microseconds(20));
      const std::scoped_lock lock(mutex);
      threads.insert(std::this_thread::get_id());
    };
    call(OnHostOnly{&slow});
    return static_cast<int>(threads.size());
  };
  const int all = Host().concurrency();
  for_each_layout([&](auto layout) {
    const weft::Records<Point, decltype(layout), Host> p("p", index_t{16} * all);
    EXPECT_EQ(threads_in([&](const auto& slow) { weft::for_each("slow", Host(), p, slow); }), all);
  });
  const weft::Records<Point, weft::SoA, Host> p("p", 2000);
  EXPECT_GE(threads_in([&](const auto& slow) { EXPECT_EQ(weft::count_if(Host(), p, slow), 0); }), std::min(all, 2));
  EXPECT_GE(threads_in([&](const auto& slow) { EXPECT_FALSE(weft::any_of(Host(), p, slow)); }), std::min(all, 2));
}

}  // namespace test
