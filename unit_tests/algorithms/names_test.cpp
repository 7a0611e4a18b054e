// A user's names must not change what weft's headers mean.

#include <Kokkos_Core.hpp>

#include "support/spaces.hpp"

// Of the macros that programs and system headers define, the short ones in capitals.
#define A 1
#define B 1
#define I 1
#define N 1
#define R 1
#define X 1
#define Y 1
#include <weft/weft.hpp>
#undef A
#undef B
#undef I
#undef N
#undef R
#undef X
#undef Y

namespace user {

template <class... Arguments>
struct Found {
  static_assert(sizeof...(Arguments) + 1 == 0, "a call in weft's headers has looked into a user's namespace");
  using type = void;
};

// A call that only considers one of these fails to compile. CMake lists each function in weft's headers.
#define DECLARE(name)                                      \
  template <class... Arguments>                            \
  typename Found<Arguments...>::type name(Arguments&&...); \
  template <auto Value, class... Arguments>                \
  typename Found<Arguments...>::type name(Arguments&&...);
#include "weft_names.inc"

struct Mass {
  int value;
  KOKKOS_FUNCTION friend bool operator==(Mass a, Mass b) { return a.value == b.value; }
};

/// Each field has a name that weft uses too.
struct Cell {
  // NOLINTBEGIN(readability-identifier-naming)
  int Row, Record, T, size, swap, weft_row, weft_fields, WeftRecord, detail;
  // NOLINTEND(readability-identifier-naming)
  Mass mass[2];
};
WEFT_RECORD(Cell, Row, Record, T, size, swap, weft_row, weft_fields, WeftRecord, detail, mass);

struct IsThree {
  KOKKOS_FUNCTION bool operator()(const Mass& mass) const { return mass.value == 3; }
  KOKKOS_FUNCTION bool operator()(const weft::Row<const Cell>& cell) const { return cell.Row == 3; }
};

struct Number {
  KOKKOS_FUNCTION void operator()(weft::index_t i, const weft::Row<Cell>& cell) const {
    cell.Row = cell.size = cell.weft_row = static_cast<int>(i);
    cell.mass[1] = {cell.size};
  }
};

struct Weigh {
  KOKKOS_FUNCTION int operator()(weft::index_t /*i*/, const weft::Row<Cell>& cell) const { return cell.Row; }
  KOKKOS_FUNCTION void operator()(weft::index_t i, weft::index_t /*k*/, const weft::Row<Cell>& cell) const {
    cell.Row = static_cast<int>(i) + 2;
  }
};

}  // namespace user

namespace test {

SUITE_ON_EACH_SPACE(Names);

template <class Exec, class Layout>
void check_records() {
  const Exec exec;
  weft::Records<user::Cell, Layout, Exec> p("p", 9);
  const weft::Records<user::Cell, weft::AoS, Exec> q("q", 9);
  const Kokkos::View<int*, Exec> order("order", 9);
  weft::fill(exec, p, {});
  weft::for_each("number", exec, p, user::Number{});
  weft::copy(exec, p, q);
  EXPECT_TRUE(weft::equal(exec, p, q));
  EXPECT_EQ(weft::find_if(exec, p, user::IsThree{}), 3);
  EXPECT_EQ(weft::find(exec, weft::field<&user::Cell::weft_row>(p), 4), 4);
  weft::broadcast(exec, weft::field<&user::Cell::mass>(weft::subrange(p, 3, 4)), weft::field<&user::Cell::mass>(q));
  weft::fill_random(exec, weft::fields<&user::Cell::Record, &user::Cell::T>(p), weft::Uniform<int>{}, {});
  EXPECT_EQ(weft::copy_if(exec, p, q, user::IsThree{}), 1);
  weft::gather(exec, q, order, p);
  weft::resize(exec, p, 10);
  EXPECT_EQ(weft::remove_if(exec, p, user::IsThree{}), 1);
  const auto mirror = weft::create_mirror(q);
  weft::copy(exec, q, mirror);
  exec.fence();
  EXPECT_EQ(mirror[0].mass[1].value, 3);
}

TYPED_TEST(Names, OfAUserDoNotReachRecords) {
  check_records<TypeParam, weft::SoA>();
  check_records<TypeParam, weft::AoSoA<4>>();
}

TYPED_TEST(Names, OfAUserDoNotReachSortsSumsOrVectors) {
  const TypeParam exec;
  const Kokkos::View<int*, TypeParam> ones("ones", 3);
  weft::fill(exec, ones, 1);
  weft::RecordVector<user::Cell, weft::SoA, TypeParam> q("q");
  q.emit(exec, ones, user::Weigh{});
  q.resize(exec, 4);
  weft::sort_by_key(exec, weft::field<&user::Cell::Row>(q.records()), q.records());
  EXPECT_EQ(q.erase_if_unordered(exec, user::IsThree{}), 1);
  EXPECT_EQ(weft::transform_sum(exec, q.records(), user::Weigh{}), 6);
}

TYPED_TEST(Names, OfAUserDoNotReachViews) {
  const TypeParam exec;
  const Kokkos::View<user::Mass*, TypeParam> a("a", 6), b("b", 6);
  weft::fill(exec, Kokkos::subview(a, 3), {3});
  EXPECT_EQ(weft::find_if(exec, a, user::IsThree{}), 3);
  EXPECT_EQ(weft::mismatch(exec, a, b), 3);
  EXPECT_EQ(weft::count_if(exec, weft::broadcast(exec, a, {2}), user::IsThree{}), 2);
  const Kokkos::View<user::Mass*, Kokkos::HostSpace> on_host("on_host", 6);
  weft::copy(exec, a, on_host);
  exec.fence();
  EXPECT_EQ(weft::find(weft::seq, on_host, user::Mass{3}), 3);
  EXPECT_EQ(weft::remove_if(exec, a, user::IsThree{}), 5);
}

}  // namespace test
