// The rules for what CUDA users do: graphs, many streams, a busy or a full device, and other cards.

#include <atomic>
#include <cstdlib>
#include <numeric>
#include <thread>
#include <weft/weft.hpp>

#include "rules/caller.hpp"
#include "support/paths.hpp"
#include "support/tools.hpp"

namespace test {

using Kokkos::Cuda;

class Graph {
 public:
  Graph(const Cuda& exec, const std::function<void()>& calls) {
    EXPECT_EQ(cudaStreamBeginCapture(exec.cuda_stream(), cudaStreamCaptureModeGlobal), cudaSuccess);
    EXPECT_NO_THROW(calls());
    cudaGraph_t graph = nullptr;
    EXPECT_EQ(cudaStreamEndCapture(exec.cuda_stream(), &graph), cudaSuccess);
    EXPECT_EQ(cudaGraphInstantiate(&m_graph, graph), cudaSuccess);
    cudaGraphDestroy(graph);
  }
  ~Graph() { cudaGraphExecDestroy(m_graph); }
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  void replay(const Cuda& exec) const { EXPECT_EQ(cudaGraphLaunch(m_graph, exec.cuda_stream()), cudaSuccess); }

 private:
  cudaGraphExec_t m_graph = nullptr;
};

TEST(CudaRules, ACallIsCapturedOrRefusedWithTheCaptureWhole) {
  const Caller<Cuda> caller;
  const Caller<Cuda> other;
  other.restart();
  for (std::size_t number = 0; number < caller.calls().size(); ++number) {
    const Call<Cuda>& call = caller.calls()[number];
    SCOPED_TRACE(call.name);
    if (call.allowance != Allowance::None) {
      const Graph empty(caller.exec(),
                        [&] { EXPECT_TRUE(refuses([&] { call.run(caller.exec()); }, "cannot be captured")); });
      continue;
    }
    const Graph graph(caller.exec(), [&] { call.run(caller.exec()); });
    const std::vector<std::uint64_t> expected = caller.result_of(call);
    weft::release_workspace();
    for (int replay = 0; replay < 3; ++replay) {
      caller.restart();
      graph.replay(caller.exec());
      other.calls()[number].run(other.exec());
      EXPECT_TRUE(nearly_same(caller.output_bits(), expected));
    }
  }
}

TEST(CudaRules, WorkspaceLivesAsLongAsItsGraph) {
  const OwnInstance<Cuda> instance;
  weft::release_workspace();
  const ToolEvents events;
  {
    const Graph graph(*instance, [&] {
      for (int call = 0; call < 5; ++call) static_cast<void>(weft::detail::Lease(*instance, 8192));
    });
    weft::release_workspace();
    EXPECT_EQ(events.live_bytes, 8192);
  }
  // CUDA lets go of it on a thread of its own.
  for (int wait = 0; wait < 5000 && events.live_bytes != 0; ++wait) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    weft::release_workspace();
  }
  EXPECT_EQ(events.live_bytes, 0);
}

TEST(CudaRules, ThePoolServesOtherThreadsWhileOneAllocates) {
  static std::atomic<int> stage = 0;
  weft::release_workspace();
  Kokkos::Tools::Experimental::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle space, const char* /*label*/, const void* /*data*/, std::uint64_t /*bytes*/) {
        if (std::string(space.name) != "Cuda") return;
        stage = 1;
        for (int wait = 0; wait < 5000 && stage == 1; ++wait) std::this_thread::sleep_for(std::chrono::milliseconds(1));
        EXPECT_EQ(stage, 2);
      });
  const std::jthread other([] {
    while (stage == 0) std::this_thread::yield();
    static_cast<void>(weft::detail::Lease(Kokkos::DefaultHostExecutionSpace(), 64));
    stage = 2;
  });
  static_cast<void>(weft::detail::Lease(Cuda(), 64));
  Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
}

TEST(CudaRules, EachCallRunsWithinTheLimitsOfOtherCards) {
  const Caller<Cuda> caller;
  auto& card = const_cast<cudaDeviceProp&>(caller.exec().cuda_device_prop());
  const cudaDeviceProp real = card;
  for (const auto& call : caller.calls()) {
    const std::vector<std::uint64_t> expected = caller.result_of(call);
    // A V100, a T4, an A100, an L40S and an RTX 5090.
    for (const auto& [multiprocessors, threads, scratch_kib, cache_mib] : {std::array{80, 2048, 96, 6},
                                                                           {40, 1024, 64, 4},
                                                                           {108, 2048, 164, 40},
                                                                           {142, 1536, 100, 96},
                                                                           {170, 1536, 100, 96}}) {
      card.multiProcessorCount = multiprocessors;
      card.maxThreadsPerMultiProcessor = threads;
      card.sharedMemPerMultiprocessor = scratch_kib << 10;
      card.l2CacheSize = cache_mib << 20;
      EXPECT_TRUE(nearly_same(caller.result_of(call), expected)) << call.name << " on " << multiprocessors;
    }
    card = real;
  }
}

__device__ const std::int32_t* items_of_predicate;

/// Holds nothing, and yet reads other items than its own.
struct IsEvenOrSeesAMove {
  static constexpr std::int32_t size = 10'000'000;

  KOKKOS_FUNCTION bool operator()([[maybe_unused]] std::int32_t i) const {
    KOKKOS_IF_ON_DEVICE((return i % 2 == 0 || items_of_predicate[size - 1 - i] != size - 1 - i;))
    KOKKOS_IF_ON_HOST((return false;))
  }
};

TEST(CudaRules, APredicateSeesTheItemsAsTheyWereThroughAGlobal) {
  std::vector<std::int32_t> values(IsEvenOrSeesAMove::size);
  std::iota(values.begin(), values.end(), 0);
  const Sample<std::int32_t, Cuda> items(values);
  const std::int32_t* address = items.view().data();
  ASSERT_EQ(cudaMemcpyToSymbol(items_of_predicate, &address, sizeof(address)), cudaSuccess);
  EXPECT_EQ(weft::remove_if(Cuda(), items.view(), IsEvenOrSeesAMove{}), IsEvenOrSeesAMove::size / 2);
}

#ifdef WEFT_TEST_BLAS
namespace blas = weft::blas;

/// Queues more teams than the device holds, each of which takes a while.
void fill_the_device(const Cuda& exec, const Kokkos::View<double*, Cuda>& sink) {
  Kokkos::parallel_for(
      Range<Cuda>(exec, 0, 8 * index_t{exec.concurrency()}), KOKKOS_LAMBDA(index_t i) {
        double value = static_cast<double>(i);
        for (int step = 0; step < 2000; ++step) value = 0.5 * value + 0.5;
        if (value == 0) sink(0) = value;
      });
}

TEST(CudaRules, SolvesFinishWhileOtherStreamsFillTheDevice) {
  constexpr index_t n = 40'000;
  const Kokkos::View<double**, Cuda> band("band", 2, n);
  const Kokkos::View<double*, Cuda> sink("sink", 1), x("x", 2 * n);
  Kokkos::deep_copy(band, -1);
  Kokkos::deep_copy(x, 1);
  const OwnInstance<Cuda> instances[3];
  for (int half = 0; half < 2; ++half) {
    fill_the_device(*instances[2], sink);
    blas::tbsv(*instances[half], blas::Uplo::Lower, blas::Op::NoTrans, blas::Diag::Unit, 1, band,
               Kokkos::subview(x, std::pair(half * n, half * n + n)));
  }
  fill_the_device(*instances[2], sink);
  Kokkos::fence();
  std::vector<double> expected;
  for (index_t i = 0; i < 2 * n; ++i) expected.push_back(static_cast<double>(i % n + 1));
  EXPECT_TRUE(same_values(memory_of(x), expected));
}

TEST(CudaRules, EightStreamsGetTheBitsOfOneAloneFromLevel3) {
  // Long sums into a small result, for which cuBLAS wants workspace.
  const Kokkos::View<float**, Cuda> a("a", 90, 30'000);
  weft::fill_random(Cuda(), a, weft::Uniform<float>{-1, 1}, {});
  using Result = Kokkos::View<float**, Cuda>;
  const auto update = [&](const Cuda& exec, const Result& c) {
    blas::syrk(exec, blas::Uplo::Lower, blas::Op::NoTrans, 1, a, 0, c);
    return Kokkos::View<float*, Cuda>(c.data(), c.size());
  };
  const Result of_one("alone", 90, 90);
  const auto alone = update(Cuda(), of_one);
  std::vector<Result> results;
  for (int thread = 0; thread < 8; ++thread) results.emplace_back("c", 90, 90);
  const OwnInstance<Cuda> instances[8];
  Kokkos::fence();
  std::atomic<int> different = 0;
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 8; ++thread) {
    threads.emplace_back([&, thread] {
      const Cuda& exec = *instances[thread];
      for (int round = 0; round < 100; ++round)
        different += weft::equal(exec, update(exec, results[thread]), alone) ? 0 : 1;
    });
  }
  threads.clear();
  EXPECT_EQ(different, 0);
}

class SplitRules : public testing::TestWithParam<bool> {
  weft::detail::ForcedPaths m_forced = split_paths(GetParam());
};
INSTANTIATE_TEST_SUITE_P(WithAndWithoutTheVendor, SplitRules, testing::Bool());

TEST_P(SplitRules, AGraphChoosesItsArithmeticAtEachReplay) {
  constexpr index_t n = 4096;
  const OwnInstance<Cuda> instance;
  const Cuda& exec = *instance;
  const Kokkos::View<float**, Cuda> a("a", n, n), c("c", n, n), direct("direct", n, n);
  const auto elements = [](const auto& x) {
    return Kokkos::View<std::uint32_t*, Cuda>(reinterpret_cast<std::uint32_t*>(x.data()), n * n);
  };
  const auto square = [&](const auto& into) {
    blas::gemm(exec, blas::Op::NoTrans, blas::Op::NoTrans, 1, a, a, 0, into);
  };
  const Graph graph(exec, [&] { square(c); });
  for (const bool has_huge : {false, true, false}) {
    weft::fill_random(exec, a, weft::Normal<float>{}, {});
    if (has_huge) Kokkos::deep_copy(exec, Kokkos::subview(a, 5, 7), 1e20F);
    square(direct);
    graph.replay(exec);
    EXPECT_TRUE(weft::equal(exec, elements(c), elements(direct)));
  }
}

TEST_P(SplitRules, AProductDoesNotWaitForTheDevice) {
  constexpr index_t n = 4096;
  const OwnInstance<Cuda> instance;
  const Kokkos::View<float**, Cuda> a("a", n, n), c("c", n, n);
  weft::fill_random(*instance, a, weft::Normal<float>{}, {});
  const auto square = [&] { blas::gemm(*instance, blas::Op::NoTrans, blas::Op::NoTrans, 1, a, a, 0, c); };
  square();
  (*instance).fence();
  std::atomic<int> stage = 0;
  const cudaHostFn_t hold = [](void* data) {
    auto& shared = *static_cast<std::atomic<int>*>(data);
    for (int wait = 0; wait < 5000 && shared == 0; ++wait) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    shared = 2;
  };
  ASSERT_EQ(cudaLaunchHostFunc((*instance).cuda_stream(), hold, &stage), cudaSuccess);
  square();
  square();
  EXPECT_EQ(stage.exchange(1), 0);
  (*instance).fence();
}

/// Whether the identity times a random matrix is that matrix, at a size that goes to cuBLAS.
template <class Real>
bool identity_changes_nothing() {
  constexpr index_t n = 2048;
  const Kokkos::View<Real**, Cuda> identity("identity", n, n), b("b", n, n), c("c", n, n);
  weft::fill(Cuda(), Kokkos::View<Real*, Kokkos::LayoutStride, Cuda>(identity.data(), Kokkos::LayoutStride(n, n + 1)),
             1);
  weft::fill_random(Cuda(), b, weft::Normal<Real>{}, {});
  blas::symm(Cuda(), blas::Side::Left, blas::Uplo::Lower, 1, identity, b, 0, c);
  using Elements = Kokkos::View<Real*, Cuda>;
  return weft::equal(Cuda(), Elements(b.data(), n * n), Elements(c.data(), n * n));
}

TEST(CudaRules, NoVariableOfTheEnvironmentLowersTheAccuracy) {
  constexpr std::pair<const char*, const char*> variables[] = {
      {"NVIDIA_TF32_OVERRIDE", "1"},
      {"CUBLAS_EMULATE_SINGLE_PRECISION", "1"},
      {"CUBLAS_EMULATE_DOUBLE_PRECISION", "1"},
      {"CUBLAS_EMULATION_STRATEGY", "eager"},
      {"CUBLAS_FIXEDPOINT_EMULATION_MANTISSA_BIT_COUNT", "16"}};
  // cuBLAS reads them as it starts, so only a new process sees them.
  for (const auto& [name, value] : variables) setenv(name, value, 1);
  EXPECT_EXIT(std::_Exit(identity_changes_nothing<float>() && identity_changes_nothing<double>() ? 0 : 1),
              testing::ExitedWithCode(0), "");
  for (const auto& [name, value] : variables) unsetenv(name);
}

TEST(CudaRules, ACallOnAFullDeviceThrowsBeforeItWritesAndWorksLater) {
  SKIP_UNLESS_LARGE();
  constexpr index_t n = 4000;
  const Cuda exec;
  const Kokkos::View<double**, Cuda> a("a", n, n), c("c", n, n);
  const Kokkos::View<double*, Cuda> elements(c.data(), n * n);
  Kokkos::deep_copy(a, 1);
  const auto multiply = [&] { blas::symm(exec, blas::Side::Left, blas::Uplo::Lower, 1, a, a, 1, c); };
  multiply();
  weft::release_workspace();
  {
    std::vector<Kokkos::View<char*, Cuda>> ballast;
    for (std::size_t bytes = std::size_t{1} << 36; bytes >= std::size_t{32} << 20;) {
      try {
        ballast.emplace_back(Kokkos::view_alloc(Kokkos::WithoutInitializing, "ballast"), bytes);
      } catch (const std::exception&) {
        bytes /= 2;
      }
    }
    EXPECT_ANY_THROW(multiply());
  }
  EXPECT_TRUE(weft::all_of(exec, elements, weft::detail::EqualTo<double>{n}));
  multiply();
  EXPECT_TRUE(weft::all_of(exec, elements, weft::detail::EqualTo<double>{2 * n}));
}
#endif

}  // namespace test
