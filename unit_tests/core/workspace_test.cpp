#include <weft/detail/exec/lease.hpp>
#include <weft/wait_for.hpp>
#include <weft/workspace.hpp>

#include "support/sample.hpp"
#include "support/tools.hpp"

namespace test {

using weft::detail::Lease;

SUITE_ON_EACH_SPACE(Workspace);

/// Takes a few milliseconds on a GPU, and then stores 1.
template <class Exec>
void slowly_set(const Exec& exec, const Kokkos::View<double*, Exec>& flag) {
  Kokkos::parallel_for(
      Range<Exec>(exec, 0, 1), KOKKOS_LAMBDA(index_t) {
        double value = flag(0);
        for (int step = 0; step < 2'000'000; ++step) value = 0.5 * value + 0.5;
        flag(0) = value;
      });
}

TYPED_TEST(Workspace, ReusesBlocksAndFreesThemOnRequest) {
  const TypeParam exec;
  weft::release_workspace();
  const ToolEvents events;
  for (int call = 0; call < 3; ++call) {
    const Lease first(exec, 10'000);
    const Lease second(exec, 100);
    EXPECT_NE(first.as<char>(), second.as<char>());
  }
  EXPECT_EQ(events.allocations, std::vector<std::string>(2, "weft::workspace"));
  weft::release_workspace();
  EXPECT_EQ(events.live_bytes, 0);
}

TYPED_TEST(Workspace, StaysBoundedAsCallsGrowAndInstancesComeAndGo) {
  weft::release_workspace();
  const ToolEvents events;
  constexpr index_t step = 4096;
  for (index_t call = 1; call <= 200; ++call) {
    const OwnInstance<TypeParam> instance;
    static_cast<void>(Lease(*instance, call * step));
    (*instance).fence();
  }
  EXPECT_LE(events.max_bytes, 225 * step);
  EXPECT_LE(
      events.allocations.size() - std::count_if(events.allocations.begin(), events.allocations.end(),
                                                [](const std::string& name) { return name != "weft::workspace"; }),
      50U);
}

TYPED_TEST(Workspace, SurvivesAFailedAllocation) {
  const TypeParam exec;
  EXPECT_ANY_THROW(Lease(exec, index_t{1} << 60));
  EXPECT_NE(Lease(exec, 64).as<char>(), nullptr);
}

TYPED_TEST(Workspace, WaitForOrdersTwoInstances) {
  const OwnInstance<TypeParam> producer;
  const OwnInstance<TypeParam> waiter;
  const Kokkos::View<double*, TypeParam> flag("flag", 1);
  const Kokkos::View<double*, TypeParam> seen("seen", 1);
  slowly_set(*producer, flag);
  weft::wait_for(*waiter, *producer);
  Kokkos::deep_copy(*waiter, seen, flag);
  EXPECT_EQ(memory_of(seen), std::vector{1.0});
}

/// In a process of its own, which has not used weft yet.
[[noreturn]] void lease_in_a_finalize_hook(bool after_own_use) {
  static int runs = 0;
  const ToolEvents events;
  const auto use = [] { static_cast<void>(Lease(Kokkos::DefaultExecutionSpace(), 64)); };
  Kokkos::push_finalize_hook([=] { ++runs, use(); });
  if (after_own_use) use();
  Kokkos::finalize();
  std::_Exit(runs == 1 && events.max_bytes > 0 && events.live_bytes == 0 ? 0 : 1);
}

TEST(FinalizeDeathTest, AHookThatUsesWeftRunsOnceAndNothingLeaks) {
  EXPECT_EXIT(lease_in_a_finalize_hook(false), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(lease_in_a_finalize_hook(true), testing::ExitedWithCode(0), "");
}

#ifndef KOKKOS_ENABLE_CUDA
/// The default space stands in for a device that weft knows only through Kokkos.
TEST(OtherDevice, ABlockServesAnotherInstanceOnlyAfterAFence) {
  using weft::detail::Device;
  const Device first;
  const OwnInstance<Device> second;
  const auto id = [](const Device& exec) { return Kokkos::Tools::Experimental::device_id(exec); };
  const char* block = Lease(&first, 64).as<char>();
  const ToolEvents events;
  EXPECT_EQ(Lease(&first, 64).as<char>(), block);
  EXPECT_TRUE(events.fences.empty());
  EXPECT_EQ(Lease(&*second, 64).as<char>(), block);
  EXPECT_EQ(events.fences.size(), id(first) == id(*second) ? 0U : 1U);
}
#else
TEST(CudaWorkspace, ABlockInFlightServesOnlyItsOwnStream) {
  const OwnInstance<Kokkos::Cuda> busy;
  const OwnInstance<Kokkos::Cuda> other;
  const Kokkos::View<double*, Kokkos::Cuda> flag("flag", 1);
  weft::release_workspace();
  const char* block = Lease(*busy, 64).as<char>();
  for (int repeat = 0; repeat < 20; ++repeat) slowly_set(*busy, flag);
  EXPECT_EQ(Lease(*busy, 64).as<char>(), block);
  weft::wait_for(*other, *busy);
  EXPECT_EQ(cudaStreamQuery((*busy).cuda_stream()), cudaErrorNotReady) << "wait_for blocked the host";
  EXPECT_NE(Lease(*other, 64).as<char>(), block);
  Kokkos::fence();
}
#endif

}  // namespace test
