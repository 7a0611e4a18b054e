#include <weft/wait_for.hpp>

#include "cuda_event.hpp"

namespace weft::detail {

void wait_by_event(const Kokkos::Cuda& waiter, const Kokkos::Cuda& producer) {
  const CudaEvent produced(producer.cuda_device());
  check_cuda(cudaEventRecord(produced.get(), producer.cuda_stream()));
  check_cuda(cudaSetDevice(waiter.cuda_device()));
  check_cuda(cudaStreamWaitEvent(waiter.cuda_stream(), produced.get()));
}

}  // namespace weft::detail
