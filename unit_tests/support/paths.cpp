#include "support/paths.hpp"

#include <gtest/gtest.h>

#include <Kokkos_Macros.hpp>
#include <map>
#include <mutex>
#include <set>
#include <weft/detail/host/vector.hpp>

#include "support/spaces.hpp"

namespace test {
namespace {

using weft::detail::PathOption;

class PathCoverage : public testing::Environment {
 public:
  static void observe(const char* algorithm, std::span<const PathOption> options, std::size_t chosen) {
    // The tests of the rules compare weft with itself, and count allocations.
    const testing::TestInfo* test = testing::UnitTest::GetInstance()->current_test_info();
    if (test == nullptr || std::string_view(test->test_suite_name()).find("Rules") != std::string_view::npos) return;
    // A host and a device may have choosers of one name.
    Chooser chooser{algorithm, {}};
    for (const PathOption& option : options) chooser.second.emplace_back(option.path);
    const std::scoped_lock lock(mutex);
    taken[chooser].insert(options[chosen].path);
  }

 private:
  using Chooser = std::pair<std::string_view, std::vector<std::string_view>>;
  static inline std::mutex mutex;
  static inline std::map<Chooser, std::set<std::string_view>> taken;

  void TearDown() override {
    const testing::UnitTest& run = *testing::UnitTest::GetInstance();
    if (run.test_to_run_count() != run.total_test_count() || quick_sweeps) return;
    for (auto& [chooser, paths] : taken) {
#ifndef KOKKOS_ARCH_HOPPER90
      paths.insert("tensor cores");
#endif
#ifndef WEFT_TUNED_GPU
      paths.insert("warps");
#endif
      if (weft::detail::host_register_bytes < 512 && chooser.first == "matmul") paths.insert({"tiles", "split k"});
      for (const std::string_view path : chooser.second)
        EXPECT_TRUE(paths.contains(path)) << "no test takes the path \"" << path << "\" of " << chooser.first;
    }
  }
};

}  // namespace

weft::detail::ForcedPaths random_paths(std::uint64_t seed) {
  return weft::detail::ForcedPaths([seed](std::string_view algorithm, std::string_view path) {
    std::uint64_t mixed = seed;
    for (const std::string_view text : {algorithm, path}) {
      for (const char letter : text) mixed = (mixed ^ mixed >> 29) * 0x9E3779B97F4A7C15 + letter;
    }
    return static_cast<int>(mixed * 0x9E3779B97F4A7C15 >> 40);
  });
}

weft::detail::ForcedPaths paths_of_trial(int trial) {
  if (trial % 4 == 3) return random_paths(trial);
  return weft::detail::ForcedPaths([](std::string_view /*algorithm*/, std::string_view /*path*/) { return 0; });
}

weft::detail::ForcedPaths split_paths(bool has_vendor) {
  return weft::detail::ForcedPaths([=](std::string_view algorithm, std::string_view path) {
    const bool is_halved =
        path == "halves" || (algorithm == "cholesky" && path == "strips") || (algorithm == "panel" && path == "panels");
    return is_halved || (algorithm == "arithmetic" && path != "native") || (has_vendor && path == "vendor gemm") ? 1
                                                                                                                 : 0;
  });
}

void require_each_path() {
  weft::detail::observe_paths(PathCoverage::observe);
  testing::AddGlobalTestEnvironment(new PathCoverage);
}

}  // namespace test
