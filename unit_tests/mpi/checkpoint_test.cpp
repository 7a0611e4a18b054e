#include <sys/resource.h>

#include <csignal>
#include <weft/hdf5_mpi.hpp>

#include "mpi/world.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;

class OfRanks : public testing::Test {
 protected:
  OfRanks() { fs::create_directories(folder); }
  ~OfRanks() override {
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) fs::remove_all(folder);
    MPI_Barrier(MPI_COMM_WORLD);
  }

  /// Rank r has r times `each` records, so the first has none.
  static auto own_cells(index_t each) {
    return vector_of<weft::AoSoA<4>>(numbered_from<Cell>(each * rank * (rank - 1) / 2, each * rank));
  }

  void commit(index_t each) const {
    weft::Checkpoint file(MPI_COMM_WORLD, path);
    file.save(Exec(), own_cells(each), "run/cells");
    file.set("each", each);
    file.commit();
  }

  bool holds(index_t each) const {
    return values_of(weft::load<Cell>(Exec(), path, "run/cells")) ==
               numbered_from<Cell>(0, each * ranks * (ranks - 1) / 2) &&
           weft::load_attribute<index_t>(path, "each") == each;
  }

  const fs::path folder = weft::detail::Communicator("test", MPI_COMM_WORLD)
                              .broadcast(fs::temp_directory_path() / ("weft-" + std::to_string(getpid())));
  const fs::path path = folder / "at 12:00.h5";
};

TEST_F(OfRanks, AnyNumberOfRanksLoadsWhatTheySaved) {
  for (const index_t each : {0, 1001}) {
    commit(each);
    EXPECT_TRUE(holds(each));
    const auto share = values_of(weft::load<Cell, weft::AoS>(Exec(), MPI_COMM_WORLD, path, "run/cells"));
    const index_t total = each * ranks * (ranks - 1) / 2;
    const index_t count = std::ssize(share);
    index_t end = 0;
    MPI_Scan(&count, &end, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    EXPECT_TRUE(count == total / ranks || count == (total + ranks - 1) / ranks);
    EXPECT_TRUE(share == numbered_from<Cell>(end - count, count) && (rank + 1 < ranks || end == total));
  }
  const auto old =
      weft::load<Cell>(Exec(), MPI_COMM_WORLD, fs::path(WEFT_TEST_CHECKPOINTS) / "version_1.h5", "cells", Cell{});
  index_t total = old.size();
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  EXPECT_EQ(total, 5);
  EXPECT_THROW(static_cast<void>(weft::load<Cell>(Exec(), MPI_COMM_WORLD, path, "ions")), std::runtime_error);
}

TEST_F(OfRanks, ADisagreementOrOneFullDiskLeavesTheLastOne) {
  if (ranks == 1) GTEST_SKIP() << "needs 2 ranks";
  commit(7);
  const auto refuses_call = [&](const std::function<void(weft::Checkpoint&)>& call, const std::string& reason) {
    weft::Checkpoint file(MPI_COMM_WORLD, path);
    return refuses([&] { call(file); }, reason) && refuses([&] { file.commit(); }, "must have failed");
  };
  EXPECT_TRUE(
      refuses_call([](auto& file) { file.save(Exec(), own_cells(1), rank == 1 ? "a" : "b"); }, "the ranks must agree"));
  EXPECT_TRUE(refuses_call([](auto& file) { file.set("step", rank / (ranks - 1)); }, "\"step\" = 1"));
  EXPECT_TRUE(refuses_call([](auto& file) { rank == 0 ? file.commit() : file.set("step", 0); }, "rank 0 has a commit"));

  std::signal(SIGXFSZ, SIG_IGN);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  for (const int full : {0, ranks - 1}) {
    const rlimit limit{rank == full ? 50'000 : usual.rlim_cur, usual.rlim_max};
    std::string error;
    setrlimit(RLIMIT_FSIZE, &limit);
    try {
      commit(5000);
    } catch (const std::runtime_error& fault) {
      error = fault.what();
    }
    setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "File too large", error);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_TRUE(holds(7));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

/// CTest runs these two in turn, since a kill ends all the ranks.
TEST(KilledInCommit, DISABLED_Dies) {
  for (const int step : {1, 2}) {
    weft::Checkpoint file(MPI_COMM_WORLD, "killed.h5");
    file.save(Exec(), vector_of<weft::SoA>(numbered_from<Cell>(100 * step * rank, 100 * step)), "cells");
    file.set("step", step);
    const rlimit none{0, 0};
    std::signal(SIGXFSZ, [](int) { raise(SIGKILL); });
    if (step == 2 && rank == 0) setrlimit(RLIMIT_FSIZE, &none);
    file.commit();
  }
}

TEST(KilledInCommit, DISABLED_LeavesTheLastOne) {
  EXPECT_TRUE(fs::exists("killed.h5.weft-draft"));
  EXPECT_EQ(weft::load_attribute<int>("killed.h5", "step"), 1);
  EXPECT_TRUE(values_of(weft::load<Cell>(Exec(), "killed.h5", "cells")) == numbered_from<Cell>(0, 200));
  weft::Checkpoint(fs::path("killed.h5")).commit();
  EXPECT_TRUE(fs::remove("killed.h5") && !fs::exists("killed.h5.weft-draft"));
}

}  // namespace
}  // namespace test
