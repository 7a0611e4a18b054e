#include "eigen_tensor.hpp"

#define EIGEN_USE_THREADS
#include <memory>
#include <unsupported/Eigen/CXX11/Tensor>

namespace perf {
namespace {

/// Indices of 32 bits, which Eigen divides sooner.
template <int Rank>
// NOLINTNEXTLINE(readability-non-const-parameter): Eigen writes through `out`
void broadcast(Eigen::ThreadPool& pool, const float* in, float* out, const Shape& extents, const Shape& repeats) {
  Eigen::array<int, Rank> of_in;
  Eigen::array<int, Rank> of_out;
  Eigen::array<int, Rank> times;
  for (int r = 0; r < Rank; ++r) {
    of_in[r] = static_cast<int>(extents[r]);
    times[r] = static_cast<int>(repeats[r]);
    of_out[r] = of_in[r] * times[r];
  }
  using Tensor = Eigen::Tensor<float, Rank, Eigen::ColMajor, int>;
  const Eigen::ThreadPoolDevice device(&pool, pool.NumThreads());
  Eigen::TensorMap<Tensor>(out, of_out).device(device) = Eigen::TensorMap<const Tensor>(in, of_in).broadcast(times);
}

}  // namespace

Entrant eigen_broadcast(const float* in, float* out, int rank, const Shape& extents, const Shape& repeats,
                        int max_threads) {
  const auto pool = std::make_shared<std::unique_ptr<Eigen::ThreadPool>>();
  return {"Eigen Tensor", [=] { (rank == 2 ? broadcast<2> : broadcast<4>)(**pool, in, out, extents, repeats); },
          [=](int threads) { *pool = std::make_unique<Eigen::ThreadPool>(threads); }, max_threads};
}

}  // namespace perf
