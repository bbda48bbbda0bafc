// Stands in for kernels/gemm/scratch.cpp, since the test-only runtime has no memory pools.
#include "tests/simulated/scratch.hpp"

#include "kernels/gemm/scratch.hpp"

std::size_t simulated::scratch_to_spare = 0;
int simulated::scratch_loans = 0;

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

scratch_memory::scratch_memory(std::size_t bytes, cudaStream_t stream) : freed_in_(stream) {
  if (bytes > simulated::scratch_to_spare || cudaMalloc(&data_, bytes) != cudaSuccess) return;
  (void)cudaMemset(data_, 0xFF, bytes);
  ++simulated::scratch_loans;
}

scratch_memory::~scratch_memory() {
  if (data_ != nullptr && freed_in_ != nullptr) (void)cudaFree(data_);
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
