// The rules for calls on the host: inside parallel regions, beside other threads, and without the heap.

#include <unistd.h>

#include <atomic>
#include <thread>
#include <weft/weft.hpp>

#include "rules/caller.hpp"
#include "support/tools.hpp"

namespace {
thread_local weft::index_t heap_allocations = 0;
}

#ifndef WEFT_DEVICE_PASS
// Not inlined, or GCC would see a `new` meet a `free`.
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++heap_allocations;
  if (void* block = std::malloc(bytes)) return block;
  throw std::bad_alloc();
}
[[gnu::noinline]] void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(bytes);
}
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }
#endif

namespace test {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;
const bool is_threads = std::string(Host::name()) == "Threads";

TEST(HostRules, ACallInsideAParallelRegionGivesTheSameResult) {
  const Caller<Host> caller;
  const auto check_inside = [&](const auto& region) {
    for (const auto& call : caller.calls()) {
      if (call.allowance == Allowance::Allocation) continue;  // Kokkos allocates no View there
      const std::vector<std::uint64_t> outside = caller.result_of(call);
      caller.restart();
      region([&] { call.run(caller.exec()); });
      EXPECT_TRUE(nearly_same(caller.output_bits(), outside)) << call.name;
    }
  };
  for (const index_t calling : {0, 1}) {
    check_inside([&](const std::function<void()>& run) {
      Kokkos::parallel_for(Range<Host>(caller.exec(), 0, 2), [&](index_t i) { i == calling ? run() : void(); });
    });
  }
#ifdef _OPENMP
  check_inside([](const std::function<void()>& run) {
#pragma omp parallel
#pragma omp single
    run();
  });
#endif
}

TEST(HostRulesDeathTest, ACallInsideAKernelEndsUnderAToolThatFences) {
  const auto call_inside = [] {
    alarm(20);
    const Kokkos::View<double*, Host> x("x", 10);
    const ToolEvents events;
    Kokkos::parallel_for(Range<Host>(0, 1), [&](index_t /*only*/) { weft::fill(Host(), x, 7); });
    std::_Exit(x(9) == 7 ? 0 : 1);
  };
  setenv("WEFT_TEST_FENCING_TOOL", "1", 1);  // for the new process
  EXPECT_EXIT(call_inside(), testing::ExitedWithCode(0), "");
  unsetenv("WEFT_TEST_FENCING_TOOL");
}

struct IsOne {
  KOKKOS_FUNCTION bool operator()(double value) const { return value == 1; }
};

TEST(HostRulesDeathTest, ThePoolGrowsInsideAKernel) {
  const auto grow_inside = [] {
    alarm(20);
    const Kokkos::View<double*, Host> x("x", 100'000);
    Kokkos::deep_copy(x, 1);
    index_t kept = 0;
    Kokkos::parallel_for(Range<Host>(0, 1), [&](index_t /*only*/) {
      for (const index_t n : {10, 100'000}) {
        kept += weft::count_if(Host(), Kokkos::View<double*, Host>(x.data(), n), IsOne{});
      }
      weft::release_workspace();
    });
    std::_Exit(kept == 100'010 ? 0 : 1);
  };
  EXPECT_EXIT(grow_inside(), testing::ExitedWithCode(0), "");
}

TEST(HostRules, ASmallCallWaitsForTheRunningKernelAndHasAnEvent) {
  const Host exec;
  const Kokkos::View<double**, Kokkos::LayoutLeft, Host> a("a", 3, 3), c("c", 3, 3);
  const auto x = Kokkos::subview(a, Kokkos::ALL, 0);
  const auto y = Kokkos::subview(c, Kokkos::ALL, 0);
  const std::vector<std::function<void()>> calls = {
      [&] { weft::copy(exec, a, c); },
      [&] { y(0) = weft::any_of(exec, x, IsOne{}) ? 1 : 0; },
      [&] { weft::copy_if(exec, x, y, IsOne{}); },
#ifdef WEFT_TEST_BLAS
      [&] { weft::blas::symv(exec, weft::blas::Uplo::Lower, 1, a, x, 0, y); },
      [&] { weft::blas::trsv(exec, weft::blas::Uplo::Upper, weft::blas::Op::NoTrans, weft::blas::Diag::Unit, a, y); },
      [&] { weft::blas::syrk(exec, weft::blas::Uplo::Lower, weft::blas::Op::NoTrans, 1, a, 0, c); },
#endif
  };
  for (const auto& call : calls) {
    Kokkos::deep_copy(a, 1);
    Kokkos::deep_copy(c, 5);
    {
      const ToolEvents events;
      call();
      EXPECT_FALSE(events.kernels.empty());
    }
    if (is_threads) continue;  // whose kernels only the first thread may launch
    const std::vector<double> in_order = memory_of(c);
    Kokkos::deep_copy(a, 0);
    Kokkos::deep_copy(c, 5);
    std::atomic<bool> started = false;
    std::jthread other([&] {
      Kokkos::parallel_for(Range<Host>(exec, 0, 1), [&](index_t /*only*/) {
        started = true;
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        std::fill_n(a.data(), a.size(), 1);
      });
    });
    while (!started) std::this_thread::yield();
    call();
    other.join();
    EXPECT_EQ(memory_of(c), in_order);
  }
}

TEST(HostRules, ARepeatedCallTakesNothingFromTheHeap) {
  const index_t before_launch = heap_allocations;
  Kokkos::parallel_for("", Range<Host>(0, 2), [](index_t /*i*/) {});
  if (heap_allocations != before_launch) GTEST_SKIP() << "this Kokkos builds strings at each launch";
  const Caller<Host> caller;
  for (const auto& call : caller.calls()) {
    if (call.allowance == Allowance::Allocation) continue;
    {
      const ToolEvents events;
      call.run(caller.exec());
      if (events.has_region("KokkosBlas::")) continue;  // which builds strings
    }
    const index_t before = heap_allocations;
    call.run(caller.exec());
    EXPECT_EQ(heap_allocations - before, 0) << call.name;
  }
}

}  // namespace
}  // namespace test
