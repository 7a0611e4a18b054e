#include <set>
#include <weft/neighbours.hpp>
#include <weft/workspace.hpp>

#include "mpi/world.hpp"

namespace test {

template <class Real, int D>
struct Mover {
  weft::Vec<Real, D> x;
  index_t id;
  bool operator==(const Mover&) const = default;
};
using Mover1 = Mover<double, 1>;
using Mover2 = Mover<float, 2>;
using Mover3 = Mover<double, 3>;
WEFT_RECORD(Mover1, x, id);
WEFT_RECORD(Mover2, x, id);
WEFT_RECORD(Mover3, x, id);

constexpr weft::Domain<double, 3> cube{.lower = {}, .upper = {1, 1, 1}, .periodic = {true, true, true}};

template <class Record, class Layout>
auto x_of(const weft::RecordVector<Record, Layout>& q) {
  return weft::field<&Record::x>(q.records());
}

template <class Record>
std::vector<Record> by_id(std::vector<Record> records) {
  std::ranges::sort(records, {}, &Record::id);
  return records;
}

/// Some lie on a face of a block or next to one, and some are several periods away.
template <class Real, int D>
std::vector<Mover<Real, D>> strewn(Dice& dice, const weft::Decomposition<Real, D>& blocks, index_t n) {
  const weft::Domain<Real, D>& domain = blocks.domain();
  std::vector<Mover<Real, D>> all(n);
  for (index_t i = 0; i < n; ++i) {
    all[i].id = i;
    for (int a = 0; a < D; ++a) {
      const Real length = domain.upper[a] - domain.lower[a];
      const Real face = domain.lower[a] + static_cast<Real>(dice.roll(0, blocks.count(a))) * (length / blocks.count(a));
      const auto anywhere = static_cast<Real>(domain.lower[a] + length * (dice.real() + 1) / 2);
      Real x = dice.roll(0, 3) != 0 ? anywhere : std::nextafter(face, face + static_cast<Real>(dice.roll(-1, 1)));
      if (domain.periodic[a] && dice.roll(0, 7) == 0) x += length * static_cast<Real>(dice.roll(-3, 3));
      all[i].x[a] = domain.periodic[a] ? x : std::clamp(x, domain.lower[a], domain.upper[a]);
    }
  }
  return all;
}

template <class Real, int D>
bool is_in_block(const weft::Decomposition<Real, D>& blocks, const weft::Vec<Real, D>& x) {
  bool is_inside = true;
  for (int a = 0; a < D; ++a) {
    const bool is_last_end = x[a] == blocks.upper()[a] && x[a] == blocks.domain().upper[a];
    is_inside = is_inside && x[a] >= blocks.lower()[a] && (x[a] < blocks.upper()[a] || is_last_end);
  }
  return is_inside;
}

/// The largest of the distances along the axes, and the whole one.
template <class Real, int D>
std::pair<double, double> distances_to(const weft::Decomposition<Real, D>& blocks, const weft::Vec<Real, D>& x) {
  double largest = 0;
  double square = 0;
  for (int a = 0; a < D; ++a) {
    const double period = blocks.domain().periodic[a] ? double{blocks.domain().upper[a]} - blocks.domain().lower[a] : 0;
    double gap = INFINITY;
    for (const double image : {x[a] - period, double{x[a]}, x[a] + period})
      gap = std::min(gap, std::max({0.0, blocks.lower()[a] - image, image - blocks.upper()[a]}));
    largest = std::max(largest, gap);
    square += gap * gap;
  }
  return {largest, std::sqrt(square)};
}

template <class Real, int D, class Layout>
void check_ghosts(const weft::Decomposition<Real, D>& blocks, const std::vector<Mover<Real, D>>& all, Real reach,
                  weft::RecordVector<Mover<Real, D>, Layout>& q, weft::Halo<>& halo) {
  using Record = Mover<Real, D>;
  const index_t n = q.size();
  halo.build(Exec(), blocks, x_of(q), reach);
  q.resize(Exec(), n + halo.size());
  halo.fill(Exec(), x_of(q));
  halo.fill(Exec(), weft::field<&Record::id>(q.records()));
  const std::vector<Record> by_fields = held_by(q);
  q.resize(Exec(), n);
  q.resize(Exec(), n + halo.size());
  halo.fill(Exec(), q);
  EXPECT_TRUE(held_by(q) == by_fields);

  std::set<index_t> ghosts;
  for (const Record& ghost : std::span(by_fields).subspan(n)) {
    EXPECT_TRUE(ghosts.insert(ghost.id).second && ghost == all[ghost.id] && !is_in_block(blocks, ghost.x));
    EXPECT_LE(distances_to(blocks, ghost.x).first, reach + 400 * std::numeric_limits<Real>::epsilon());
  }
  for (const Record& other : all)
    EXPECT_TRUE(is_in_block(blocks, other.x) || distances_to(blocks, other.x).second > reach ||
                ghosts.contains(other.id));
}

template <class Real, int D, class Layout>
void sweep_blocks(MPI_Comm comm) {
  const weft::detail::Communicator own("test", comm);
  Dice dice(D);
  weft::Halo<> halo;
  for (int trial = 0; trial < 8; ++trial) {
    SCOPED_TRACE(trial);
    weft::Domain<Real, D> domain;
    weft::Vec<index_t, D> slabs;
    for (int a = 0; a < D; ++a) {
      domain.lower[a] = static_cast<Real>(dice.real());
      domain.upper[a] = domain.lower[a] + static_cast<Real>(2 + dice.real());
      domain.periodic[a] = dice.roll(0, 2) != 0;
      slabs[a] = a == trial / 2 % D ? own.size : 1;
    }
    const auto blocks =
        trial % 2 == 0 ? weft::Decomposition<Real, D>(comm, domain) : weft::Decomposition<Real, D>(comm, domain, slabs);
    auto all = strewn(dice, blocks, trial == 0 ? 0 : dice.roll(1, 3000 >> dice.roll(0, 8)));
    std::vector<Mover<Real, D>> given;
    std::vector<Mover<Real, D>> expected;
    for (auto& mover : all) {
      // In some trials one rank starts with all.
      if ((trial % 4 == 1 ? 0 : dice.roll(0, own.size - 1)) == own.rank) given.push_back(mover);
      mover.x = domain.wrap(mover.x);
      if (is_in_block(blocks, mover.x)) expected.push_back(mover);
      EXPECT_EQ(blocks.owner(mover.x) == own.rank, is_in_block(blocks, mover.x));
    }
    auto q = vector_of<Layout>(given);
    weft::redistribute(Exec(), blocks, x_of(q), q);
    const auto held = held_by(q);
    EXPECT_TRUE(by_id(held) == expected);
    for (std::size_t i = 0; i < std::min(held.size(), given.size()); ++i)
      EXPECT_TRUE(!is_in_block(blocks, domain.wrap(given[i].x)) || held[i].id == given[i].id)
          << "a record that stays has moved";
    check_ghosts(blocks, all, std::array<Real, 4>{0.3, 0, 1.4, 0.05}[(trial + trial / 4) % 4], q, halo);
  }
}

TEST(Blocks, EachParticleReachesItsOwnerAndEachBlockInReach) {
  // No message of weft's may match this.
  int spy = 0;
  MPI_Request pending{};
  MPI_Irecv(&spy, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &pending);
  sweep_blocks<double, 3, weft::SoA>(MPI_COMM_WORLD);
  sweep_blocks<double, 1, weft::AoSoA<4>>(MPI_COMM_WORLD);
  MPI_Send(&ranks, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
  MPI_Wait(&pending, MPI_STATUS_IGNORE);
  EXPECT_EQ(spy, ranks);

  MPI_Comm part{};
  MPI_Comm_split(MPI_COMM_WORLD, rank == 1 ? 1 : 0, -rank, &part);
  sweep_blocks<float, 2, weft::AoS>(part);
  const weft::Decomposition<double, 3> blocks(part, cube);
  MPI_Comm_free(&part);
  weft::RecordVector<Mover3> q;
  EXPECT_TRUE(refuses([&] { weft::redistribute(Exec(), blocks, x_of(q), q); }, "must not have been freed"));
}

TEST(Blocks, MessagesGoOnlyToNeighbours) {
  const weft::Decomposition<double, 3> blocks(MPI_COMM_WORLD, cube);
  int neighbours = 1;
  for (int a = 0; a < 3; ++a) neighbours *= std::min(3, blocks.count(a));
  --neighbours;
  // One just inside and one just outside each face, edge and corner.
  std::vector<Mover3> given;
  for (int k = 0; k < 2 * 27; ++k) {
    const weft::Vec<double, 3> way(k % 3 - 1, k / 3 % 3 - 1, k / 9 % 3 - 1);
    given.push_back(
        {(blocks.lower() + blocks.upper() + way * (k < 27 ? 0.99 : 1.01) * (blocks.upper() - blocks.lower())) / 2, k});
  }
  auto q = vector_of<weft::SoA>(given);
  traffic = {};
  weft::redistribute(Exec(), blocks, x_of(q), q);
  EXPECT_EQ(std::tuple(traffic.data, traffic.counts, traffic.reductions), std::tuple(neighbours, neighbours, 2));

  const weft::Halo<> halo(Exec(), blocks, x_of(q), 0.02);
  q.resize(Exec(), q.size() + halo.size());
  halo.fill(Exec(), x_of(q));
  traffic = {};
  const ScarceMemory none(0);
  halo.fill(Exec(), x_of(q));
  EXPECT_EQ(std::tuple(traffic.data, traffic.counts, traffic.reductions), std::tuple(neighbours, 0, 0));
  if (rank == 0) std::printf("%d ranks: %d messages in a fill\n", ranks, traffic.data);
}

TEST(Blocks, OneRanksFaultThrowsOnEachAndChangesNothing) {
  using Blocks = weft::Decomposition<double, 3>;
  EXPECT_TRUE(refuses([] { Blocks(MPI_COMM_WORLD, cube, {ranks, 2, 1}); }, "multiply to the " + std::to_string(ranks)));
  const weft::Domain<double, 3> box{.lower = {}, .upper = {1, 1, 1}, .periodic = {true, false, rank == 0}};
  EXPECT_TRUE(ranks == 1 || refuses([&] { Blocks(MPI_COMM_WORLD, box); }, "the same domain"));

  const Blocks blocks(MPI_COMM_WORLD, {.lower = {}, .upper = {1, 1, 1}, .periodic = {true, false, false}});
  const bool is_last = rank + 1 == ranks;
  const std::vector<Mover3> given{{{1.25, 0.5, 0.5}, 0}, {{0.75, is_last ? 1.5 : 1, 0}, 1}};
  auto q = vector_of<weft::SoA>(given);
  EXPECT_TRUE(refuses([&] { weft::redistribute(Exec(), blocks, x_of(q), q); }, "one is 1.5 on axis 1"));
  const auto other = vector_of<weft::SoA>(given);
  EXPECT_TRUE(
      refuses([&] { weft::redistribute(Exec(), blocks, x_of(is_last ? other : q), q); }, "a field of the records"));
  EXPECT_TRUE(held_by(q) == given);

  const std::vector<Mover3> inside{{{0.25, 0.5, 0.5}, 0}, {{1.75, 1, 0}, 1}};
  q = vector_of<weft::SoA>(inside);
  weft::Halo<> halo;
  EXPECT_TRUE(refuses([&] { halo.fill(Exec(), q); }, "must have been built"));
  EXPECT_TRUE(ranks == 1 || refuses([&] { halo.build(Exec(), blocks, x_of(q), 0.1); }, "in its rank's block"));
  for (int granted = 0;; ++granted) {
    weft::release_workspace();
    try {
      const ScarceMemory memory(is_last ? granted : 100);
      weft::redistribute(Exec(), blocks, x_of(q), q);
      break;
    } catch (const std::exception&) {
      EXPECT_TRUE(held_by(q) == inside);
    }
  }
  EXPECT_TRUE(refuses([&] { halo.build(Exec(), blocks, x_of(q), -1); }, "not negative"));
  EXPECT_TRUE(ranks == 1 || refuses([&] { halo.build(Exec(), blocks, x_of(q), rank); }, "the same reach"));
  halo.build(Exec(), blocks, x_of(q), 0.1);
  q.resize(Exec(), q.size() + halo.size() + 1);
  EXPECT_TRUE(refuses([&] { halo.fill(Exec(), q); }, " ghosts"));
}

struct ScaledId {
  KOKKOS_FUNCTION index_t operator()(index_t /*i*/, const weft::Row<Mover3>& mover) const {
    return mover.id * (index_t{1} << 40);
  }
};

TEST(Blocks, ASumOverRanksHasTheBitsOfOneSum) {
  Dice dice(5);
  std::vector<Mover3> all(2000);
  std::vector<Mover3> own;
  for (Mover3& mover : all) {
    mover = {{std::ldexp(dice.real(), static_cast<int>(dice.roll(-90, 90))), dice.real(), 1e305 * dice.real()},
             dice.roll(-9, 9)};
    if (dice.roll(std::min(1, ranks - 1), ranks - 1) == rank) own.push_back(mover);
  }
  const auto whole = vector_of<weft::SoA>(all);
  const auto part = vector_of<weft::SoA>(own);
  traffic = {};
  EXPECT_TRUE(weft::sum(Exec(), MPI_COMM_WORLD, x_of(part)) == weft::sum(Exec(), x_of(whole)));
  EXPECT_EQ(traffic.reductions, 1);
  EXPECT_EQ(weft::transform_sum(Exec(), MPI_COMM_WORLD, part, ScaledId{}),
            weft::transform_sum(Exec(), whole, ScaledId{}));
  const auto large = vector_of<weft::SoA>(std::vector<Mover3>{{{}, 1 << 22}, {{}, rank == 0 ? 1 << 22 : 0}});
  EXPECT_TRUE(refuses([&] { static_cast<void>(weft::transform_sum(Exec(), MPI_COMM_WORLD, large, ScaledId{})); },
                      "transform_sum"));
}

}  // namespace test
