// Makes a run of the slice fail unless it starts each kernel of the tuned GPU schedules.

#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <set>
#include <sstream>

namespace test {
namespace {

class KernelCoverage : public testing::EmptyTestEventListener, public testing::Environment {
  static inline std::set<std::string> started;

  /// A test may have set callbacks of its own.
  void OnTestStart(const testing::TestInfo& /*test*/) override {
    Kokkos::Tools::Experimental::set_begin_parallel_for_callback(
        [](const char* label, std::uint32_t /*device*/, std::uint64_t* /*id*/) { started.insert(label); });
  }

  void TearDown() override {
    std::istringstream labels(WEFT_GPU_KERNELS);
    for (std::string label; labels >> label;) EXPECT_TRUE(started.contains(label)) << "no test starts " << label;
  }
};

[[maybe_unused]] const bool is_registered = [] {
  testing::UnitTest::GetInstance()->listeners().Append(new KernelCoverage);
  return testing::AddGlobalTestEnvironment(new KernelCoverage) != nullptr;
}();

}  // namespace
}  // namespace test
