#include <sys/resource.h>

#include <csignal>
#include <fstream>

#include "hdf5/checkpoints.hpp"

namespace test {

TYPED_TEST_SUITE(Checkpoints, Spaces, SpaceName);

TYPED_TEST(Checkpoints, AnyLayoutLoadsWhatAnotherSaved) {
  const TypeParam exec;
  // The last needs two slabs.
  for (const index_t n : {0, 130, 1'400'000}) {
    const auto all = records_of<weft::AoSoA<4>, TypeParam>(numbered_from<Cell>(-3, n + 5));
    weft::save(exec, weft::subrange(all, 3, 3 + n), this->path, "cells");
    EXPECT_TRUE(
        same_values(values_of(weft::load<Cell, weft::AoS>(exec, this->path, "cells")), numbered_from<Cell>(0, n)));
  }
}

TYPED_TEST(Checkpoints, OfVersion1AndOfH5pyLoad) {
  EXPECT_TRUE(this->holds(5, stored / "version_1.h5", "cells"));
  EXPECT_TRUE(this->holds(3, stored / "h5py.h5", "/"));
  EXPECT_TRUE(this->holds(3, stored / "h5py.h5", "packed"));
}

TYPED_TEST(Checkpoints, ASaveReplacesOneGroupAndKeepsAllElse) {
  fs::copy_file(stored / "h5py.h5", this->folder / "real.h5");
  fs::create_symlink("real.h5", this->path);
  this->save(1, this->path, "run/ions");
  this->save(2000, this->path, "run/electrons");
  const auto bytes = fs::file_size(this->path);
  this->save(2001, this->path, "/run/electrons/");
  EXPECT_LT(fs::file_size(this->path), bytes + 2000 * sizeof(Cell) / 4);
  EXPECT_TRUE(this->holds(2001, this->folder / "real.h5", "run/electrons"));
  EXPECT_TRUE(this->holds(1, this->path, "run/ions"));
  EXPECT_TRUE(this->holds(3, this->path, "/"));
  EXPECT_TRUE(this->holds(3, this->path, "shortcut"));
  std::ostringstream contents;
  contents << std::ifstream(this->path).rdbuf();
  EXPECT_NE(contents.str().find("kept by a save"), std::string::npos);
  EXPECT_SAYS(this->error_of([&] { this->save(1, this->path, "alive"); }), "is no group");
  EXPECT_TRUE(refuses([&] { this->save(1, this->path, "/"); }, "must have a name"));
}

TYPED_TEST(Checkpoints, AFaultOfTheFileIsNamed) {
  const auto error_in = [&](const fs::path& file, const std::string& group) {
    return this->error_of([&] { static_cast<void>(weft::load<Cell>(TypeParam(), file, group)); });
  };
  EXPECT_SAYS(error_in(this->path, "cells"), "state.h5\": the file does not exist");
  this->save(1000, this->path, "cells");
  EXPECT_SAYS(error_in(this->path, "ions"), "'ions' doesn't exist");
  fs::resize_file(this->path, fs::file_size(this->path) - 1);
  EXPECT_SAYS(error_in(this->path, "cells"), "truncated");
  std::ofstream(this->path) << "x,y,z\n";
  EXPECT_SAYS(error_in(this->path, "cells"), "not an HDF5 file");
  EXPECT_SAYS(this->error_of([&] { this->save(1, this->path, "cells"); }), "not an HDF5 file");
  EXPECT_SAYS(this->error_of([&] { this->save(1, this->folder / "absent/state.h5", "cells"); }), "No such file");

  const fs::path file = stored / "h5py.h5";
  EXPECT_SAYS(error_in(file, "later"), "format version 2");
  EXPECT_SAYS(error_in(file, "ragged"), "\"m\" is float32 of shape (2, 2, 3), not float32 of shape (3, 2, 3)");
  EXPECT_SAYS(error_in(file, "wider"), "\"m\" is float64");
  EXPECT_SAYS(error_in(file, "hollow"), "claims 1125899906842624 records");
  EXPECT_SAYS(error_in(file, "lzf"), "'lzf'");
  EXPECT_SAYS(error_in(stored / "version_1.h5", "/"), "no dataset for the field \"alive\"");
}

/// A write past the limit kills the process, or fails as on a full disk if the signal is ignored.
void limit_files(rlim_t bytes, void (*on_signal)(int)) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  limit.rlim_cur = std::min(bytes, limit.rlim_max);
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGXFSZ, on_signal);
}

TYPED_TEST(Checkpoints, ASaveThatFillsTheDiskOrIsKilledLeavesTheLastOne) {
  this->save(300, this->path, "others");
  this->save(7, this->path, "cells");
  EXPECT_EXIT((limit_files(100'000, [](int) { raise(SIGKILL); }), this->save(5000, this->path, "cells")),
              testing::KilledBySignal(SIGKILL), "");
  for (const rlim_t bytes : {0, 500, 5000, 22'000, 100'000, 300'000}) {
    limit_files(bytes, SIG_IGN);
    const std::string error = this->error_of([&] { this->save(5000, this->path, "cells"); });
    limit_files(RLIM_INFINITY, SIG_DFL);
    EXPECT_SAYS(error, "File too large");
    EXPECT_TRUE(this->holds(7, this->path, "cells"));
  }
  EXPECT_EQ(std::distance(fs::directory_iterator(this->folder), {}), 1);
  this->save(5000, this->path, "cells");
  EXPECT_TRUE(this->holds(5000, this->path, "cells"));
}

}  // namespace test
