#pragma once

#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>
#include <weft/detail/exec/spaces.hpp>
#include <weft/index.hpp>

namespace test {

using weft::index_t;

#if defined(WEFT_SLICE)
using Spaces = testing::Types<Kokkos::DefaultExecutionSpace>;
#elif defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
using Spaces = testing::Types<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>;
#elif defined(KOKKOS_ENABLE_OPENMP) && defined(KOKKOS_ENABLE_SERIAL)
using Spaces = testing::Types<Kokkos::OpenMP, Kokkos::Serial>;
#else
using Spaces = testing::Types<Kokkos::DefaultHostExecutionSpace>;
#endif

template <class Exec>
inline constexpr bool is_tuned = !std::is_same_v<weft::detail::Schedule<Exec>, weft::detail::Generic>;

struct SpaceName {
  template <class Exec>
  static std::string GetName(int /*position*/) {  // NOLINT(readability-identifier-naming): GoogleTest's name
    return Exec::name();
  }
};

/// Set by --large: runs the cases that need gigabytes.
inline bool large_cases = false;
/// Set by --quick, for emulators and sanitizers: each sweep runs one trial in eight.
inline bool quick_sweeps = false;

/// A host, or SYCL's device for one. It gets smaller cases.
template <class Exec>
bool runs_on_cpu() {
  if constexpr (requires { Exec().sycl_queue(); }) {
    return Exec().sycl_queue().get_device().is_cpu();
  } else {
    return weft::detail::is_host<Exec>;
  }
}

/// An instance of its own. On CUDA it wraps a stream that the test owns and then destroys.
template <class Exec>
class OwnInstance {
 public:
  const Exec& operator*() const { return m_exec; }

 private:
  Exec m_exec = Kokkos::Experimental::partition_space(Exec(), std::vector{1})[0];
};

#ifdef KOKKOS_ENABLE_CUDA
template <>
class OwnInstance<Kokkos::Cuda> {
 public:
  OwnInstance() {
    EXPECT_EQ(cudaStreamCreateWithFlags(&m_stream, cudaStreamNonBlocking), cudaSuccess);
    m_exec = std::make_unique<Kokkos::Cuda>(m_stream);
  }
  ~OwnInstance() {
    m_exec.reset();
    EXPECT_EQ(cudaStreamDestroy(m_stream), cudaSuccess);
  }
  const Kokkos::Cuda& operator*() const { return *m_exec; }

 private:
  cudaStream_t m_stream = nullptr;
  std::unique_ptr<Kokkos::Cuda> m_exec;
};
#endif

/// Whether `call` throws std::invalid_argument with `text` in its message.
template <class Call>
testing::AssertionResult refuses(const Call& call, const std::string& text) {
  try {
    call();
  } catch (const std::invalid_argument& error) {
    if (std::string(error.what()).find(text) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the message is: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

/// For a fault that only the data shows: a host throws, and a device aborts. `text` is a part of the message, and holds
/// nothing that a regular expression would not match.
template <class Exec, class Call>
void expect_fault(const Call& call, const std::string& text) {
  if constexpr (weft::detail::is_host<Exec>) {
    EXPECT_TRUE(refuses(call, text));
  } else {
    EXPECT_DEATH((call(), Kokkos::fence()), text);
  }
}

template <class Exec>
using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<index_t>>;

}  // namespace test

/// A suite whose tests run on each enabled execution space, as `TypeParam`.
#define SUITE_ON_EACH_SPACE(Suite)       \
  template <class Exec>                  \
  class Suite : public testing::Test {}; \
  TYPED_TEST_SUITE(Suite, test::Spaces, test::SpaceName)

#define SKIP_UNLESS_LARGE() \
  if (!test::large_cases) GTEST_SKIP() << "needs gigabytes; --large runs it"
