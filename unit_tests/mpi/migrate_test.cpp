#include <weft/for_each.hpp>
#include <weft/workspace.hpp>

#include "mpi/world.hpp"

namespace test {

struct Traveller {
  weft::Vec<double, 3> x;
  index_t id;
  int destination;
  bool operator==(const Traveller&) const = default;
};
WEFT_RECORD(Traveller, x, id, destination);
static_assert(sizeof(Traveller) == 40);

using World = std::vector<std::vector<Traveller>>;

KOKKOS_INLINE_FUNCTION Traveller traveller(index_t id, index_t destination) {
  return {{id, -id, 0.5}, id, static_cast<int>(destination)};
}

template <class Layout = weft::SoA>
struct Rank {
  weft::RecordVector<Traveller, Layout> q;

  explicit Rank(const std::vector<Traveller>& held) : q(vector_of<Layout>(held)) {}

  void migrate() { weft::migrate(Exec(), MPI_COMM_WORLD, weft::field<&Traveller::destination>(q.records()), q); }

  std::vector<Traveller> held() const { return held_by(q); }
};

TEST(Migrate, ARankMayHaveNothing) {
  if (ranks != 3) GTEST_SKIP() << "needs 3 ranks";
  Rank own(World{{traveller(10, 1), traveller(11, 1)}, {}, {traveller(30, 0)}}[rank]);
  own.migrate();
  EXPECT_EQ(own.held(), (World{{traveller(30, 0)}, {traveller(10, 1), traveller(11, 1)}, {}}[rank]));
}

template <class Layout>
void sweep() {
  Dice dice(1);
  for (int trial = 0; trial < 20; ++trial) {
    const index_t only = trial % 4 == 1 ? dice.roll(0, ranks - 1) : -1;
    World before(ranks);
    std::vector<Traveller> expected;
    index_t id = 0;
    for (auto& held : before) {
      for (index_t left = trial == 0 ? 0 : dice.roll(0, 30'000 >> dice.roll(0, 16)); left > 0; --left) {
        held.push_back(traveller(++id, only >= 0 ? only : dice.roll(0, ranks - 1)));
        if (held.back().destination == rank) expected.push_back(held.back());
      }
    }
    Rank<Layout> own(before[rank]);
    own.migrate();
    EXPECT_TRUE(same_values(own.held(), expected)) << trial;
  }
}

TEST(Migrate, KeepsEachRecordOnceAndInOrder) {
  sweep<weft::SoA>();
  sweep<weft::AoSoA<4>>();
}

TEST(Migrate, OneBadDestinationThrowsOnEachRank) {
  for (const int bad : {-1, ranks}) {
    const std::vector<Traveller> held{traveller(1, 0), traveller(2, rank == ranks - 1 ? bad : 0)};
    Rank own(held);
    EXPECT_TRUE(
        refuses([&] { own.migrate(); }, rank == ranks - 1 ? "and one is " + std::to_string(bad) : "destination"));
    EXPECT_EQ(own.held(), held);
  }
}

TEST(Migrate, OneRankWithoutMemoryThrowsOnEachRank) {
  const std::vector<Traveller> held{traveller(1, 0), traveller(2, ranks - 1)};
  Rank own(held);
  int granted = 0;
  for (;; ++granted) {
    weft::release_workspace();
    try {
      const ScarceMemory memory(rank == 0 ? granted : 100);
      own.migrate();
      break;
    } catch (const std::exception&) {
      EXPECT_EQ(own.held(), held);
    }
  }
  EXPECT_GE(granted, 2);
}

TEST(Migrate, ARetryMayUseTheSameField) {
  const std::vector<Traveller> held(rank == 0 ? 1000 : 1, traveller(rank, ranks - 1));
  Rank own(held);
  const auto destinations = weft::field<&Traveller::destination>(own.q.records());
  for (int granted = 0;; ++granted) {
    weft::release_workspace();
    try {
      const ScarceMemory memory(rank == 0 ? granted : 100);
      weft::migrate(Exec(), MPI_COMM_WORLD, destinations, own.q);
      break;
    } catch (const std::exception&) {
      EXPECT_EQ(weft::field<&Traveller::destination>(own.q.records()).data(), destinations.data());
    }
  }
  EXPECT_EQ(own.q.size(), rank == ranks - 1 ? 999 + ranks : 0);
}

TEST(Migrate, AnIntercommunicatorOrNoneIsRefused) {
  Rank own({traveller(1, 0)});
  const auto migrate_in = [&](MPI_Comm comm) {
    return [&, comm] { weft::migrate(Exec(), comm, weft::field<&Traveller::destination>(own.q.records()), own.q); };
  };
  EXPECT_TRUE(refuses(migrate_in(MPI_COMM_NULL), "MPI_COMM_NULL"));
  if (ranks == 1) return;
  MPI_Comm half{}, between{};
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &between);
  EXPECT_TRUE(refuses(migrate_in(between), "intercommunicator"));
  MPI_Comm_free(&between);
  MPI_Comm_free(&half);
}

struct Number {
  KOKKOS_FUNCTION void operator()(index_t i, const weft::Row<Traveller>& p) const { p = traveller(i, 1); }
};

struct IsMisnumbered {
  weft::Records<const Traveller> all;
  KOKKOS_FUNCTION bool operator()(const weft::Row<const Traveller>& p) const {
    return p.id < 0 || p.id >= all.size() || &all[p.id].id != &p.id || p.x != traveller(p.id, 1).x;
  }
};

TEST(Migrate, AMessagePassesTwoGibibytes) {
  SKIP_UNLESS_LARGE();
  if (ranks == 1) GTEST_SKIP() << "needs 2 ranks";
  constexpr index_t n = 53'687'092;
  Rank own({});
  own.q.resize(Exec(), rank == 0 ? n : 0);
  weft::for_each("number", Exec(), own.q.records(), Number{});
  own.migrate();
  EXPECT_EQ(own.q.size(), rank == 1 ? n : 0);
  EXPECT_TRUE(weft::none_of(Exec(), own.q.records(), IsMisnumbered{own.q.records()}));
}

}  // namespace test
