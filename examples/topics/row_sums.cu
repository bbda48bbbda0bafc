// A block for each row, with shared memory that follows whichever block launchfit chooses.
#include <launchfit/launchfit.hpp>
#include <vector>

#include "examples/program.hpp"

namespace {

namespace lf = launchfit;

/// The halving is right for any power of two, and launchfit chooses no other block.
__global__ void row_sums(const int* matrix, unsigned columns, int* sums) {
  extern __shared__ int partial[];
  int own = 0;
  for (unsigned x = threadIdx.x; x < columns; x += blockDim.x)
    own += matrix[blockIdx.x * columns + x];
  partial[threadIdx.x] = own;
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

void sum_ones(int rows, int columns) {
  const support::device_buffer<int> ones(
      std::vector<int>(static_cast<std::size_t>(rows * columns), 1));
  const support::device_buffer<int> sums(static_cast<std::size_t>(rows));

  const lf::work work = lf::blocks(rows).items_per_block(columns).shared_per_thread(sizeof(int));
  lf::launch(row_sums, work, nullptr, ones.data(), columns, sums.data());

  std::printf("The last of %d rows sums to %d, in a block of %u.\n", rows, sums.to_host().back(),
              lf::plan(row_sums, work).block.x);
}

}  // namespace

int main() {
  return examples::run_program([] {
    examples::need_gpu();
    sum_ones(20000, 100);
    sum_ones(20, 100000);
  });
}
