// The rules that every call keeps.

#include <sstream>
#include <thread>
#include <weft/workspace.hpp>

#include "rules/caller.hpp"
#include "support/tools.hpp"

namespace test {
namespace {

SUITE_ON_EACH_SPACE(Rules);

TYPED_TEST(Rules, TheCallsCoverEveryRoutine) {
  const Caller<TypeParam> caller;
  std::set<std::string> called;
  for (const auto& call : caller.calls()) called.insert(call.name.substr(0, call.name.find(' ')));
  std::istringstream names(WEFT_PUBLIC_ROUTINES);
  std::set<std::string> declared;
  for (std::string name; std::getline(names, name, ':');) declared.insert(name);
  EXPECT_EQ(called, declared);
}

TYPED_TEST(Rules, ARepeatedCallStaysOnItsInstanceAllocatesNothingAndGivesTheSameBits) {
  const Caller<TypeParam> caller;
  const std::uint32_t own_device = Kokkos::Tools::Experimental::device_id(caller.exec());
  for (const auto& call : caller.calls()) {
    SCOPED_TRACE(call.name);
    const std::vector<std::uint64_t> first = caller.result_of(call);
    caller.restart();
    {
      ToolEvents events;
      call.run(caller.exec());
      // Kokkos's launches on SYCL grow buffers of their own, and its fences there report another device's number.
      const auto is_of_sycl = [](const std::string& name) {
        return name.starts_with("Kokkos::SYCL") || name.starts_with("Kokkos::Impl::sycl_");
      };
      std::erase_if(events.allocations, is_of_sycl);
      std::erase_if(events.fences, is_of_sycl);
      if (TypeParam::name() == std::string("SYCL")) events.fence_devices.clear();
      for (const std::uint32_t device : events.kernel_devices) EXPECT_EQ(device, own_device);
      for (const std::string& region : events.regions) {
        EXPECT_TRUE((region.starts_with("weft::") && region.ends_with("]")) || region.starts_with("KokkosBlas::"))
            << region;
      }
      EXPECT_TRUE(events.has_region("weft::") || call.name == "for_each");  // whose label is the user's
      // Kokkos zeroes and frees a new View with kernels and fences of its own.
      if (call.allowance != Allowance::Allocation) {
        EXPECT_EQ(events.allocations, std::vector<std::string>{});
        EXPECT_TRUE(call.allowance == Allowance::Fence || events.fences.empty())
            << testing::PrintToString(events.fences);
        for (const std::uint32_t device : events.fence_devices) EXPECT_EQ(device, own_device);
        for (const std::string& kernel : events.kernels) {
          EXPECT_TRUE(kernel.starts_with("weft::") || events.has_region("KokkosBlas::")) << kernel;
        }
      }
    }
    EXPECT_TRUE(same_values(caller.output_bits(), first));
  }
}

TYPED_TEST(Rules, HostThreadsGetTheSameBitsAsOneAlone) {
  const Caller<TypeParam> callers[3];
  for (std::size_t number = 0; number < callers[0].calls().size(); ++number) {
    const std::vector<std::uint64_t> alone = callers[0].result_of(callers[0].calls()[number]);
    std::vector<std::jthread> threads;
    for (const Caller<TypeParam>& caller : callers) {
      threads.emplace_back([&] {
        const Call<TypeParam>& call = caller.calls()[number];
        for (int round = 0; round < 2; ++round) EXPECT_TRUE(same_values(caller.result_of(call), alone)) << call.name;
      });
    }
  }
}

TYPED_TEST(Rules, WorkspaceStaysBoundedAsInstancesComeAndGo) {
  const Caller<TypeParam> caller;
  caller.restart();
  caller.exec().fence();
  weft::release_workspace();
  const ToolEvents events;
  std::int64_t after_two_rounds = 0;
  for (std::size_t round = 0; round * caller.calls().size() < 1000; ++round) {
    for (const auto& call : caller.calls()) {
      const OwnInstance<TypeParam> instance;
      call.run(*instance);
      (*instance).fence();
    }
    if (round == 1) after_two_rounds = events.max_bytes;
  }
  EXPECT_GT(after_two_rounds, 0);
  EXPECT_LE(events.max_bytes, 2 * after_two_rounds);
}

TYPED_TEST(Rules, AFailedAllocationWritesNothingAndLeavesWeftUsable) {
  const Caller<TypeParam> caller;
  caller.restart();
  const std::vector<std::uint64_t> before = caller.output_bits();
  int failures = 0;
  for (const auto& call : caller.calls()) {
    SCOPED_TRACE(call.name);
    const std::vector<std::uint64_t> expected = caller.result_of(call);
    caller.restart();
    for (int granted = 0;; ++granted, ++failures) {
      weft::release_workspace();
      try {
        const ScarceMemory memory(granted);
        call.run(caller.exec());
        break;
      } catch (const std::bad_alloc&) {
        EXPECT_TRUE(same_values(caller.output_bits(), before)) << "after " << granted << " allocations";
      }
    }
    EXPECT_TRUE(same_values(caller.output_bits(), expected));
  }
  EXPECT_GT(failures, 10);
}

}  // namespace
}  // namespace test
