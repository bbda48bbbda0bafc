// The two ways in which a cluster of blocks on sm_90a shares a product.
//
//    pairs, for a large C                        splits, for a small or skinny one
//
//            +-------+-------+                           +-------+
//            |   B   |   B   |                           |   B   |
//    +---+   +-------+-------+           +---+---+---+   +-------+
//    | A |   | block | block |           | 0 | 1 | 2 |   | one   |  Each block takes a split of k,
//    |   |   |   0   |   1   |           |   |   |   |   | tile  |  and they add up their sums in
//    +---+   +-------+-------+           +---+---+---+   +-------+  shared memory.
//
// A pair's tiles need the same rows of A, so each block fetches half of those, for both. Pairs stay
// resident, and take tiles in turn.
#pragma once

#include "kernels/gemm/cluster_sums.hpp"
#include "kernels/gemm/hopper_block.hpp"

// The runtime reports sm_90 and sm_90a alike. So where the body is compiled out, the launch bounds
// are too low for the block, and first_fit passes over the kernel.
#if defined(__CUDA_ARCH_FEAT_SM90_ALL) || !defined(__CUDA_ARCH__)
#define LAUNCHFIT_HAS_WGMMA 1
#define LAUNCHFIT_GRID_CONSTANT __grid_constant__
#else
#define LAUNCHFIT_HAS_WGMMA 0
#define LAUNCHFIT_GRID_CONSTANT
#endif

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <class T, class Tile>
__device__ void multiply_in_pairs(const hopper_job<T>& job) {
  using block_type = hopper_block<T, Tile>;
  block_type block(job, shared_memory<hopper_memory<Tile>>());
  if (threadIdx.x == 0) block.set_up();
  sync_cluster();
  wait_for_kernel_ahead();
  admit_kernel_behind();

  const tile_order tiles(job.product, Tile::rows, pair * Tile::columns);
  const auto own_half = [&](unsigned i) {
    tile_origin origin = tiles[i];
    origin.column += block_type::sharer() * Tile::columns;
    return origin;
  };
  if (block_type::is_consumer()) {
    typename block_type::sums_type sums = {};
    for (unsigned i = blockIdx.x / pair; i < tiles.count(); i += gridDim.x / pair) {
      const tile_origin origin = own_half(i);
      block.consume(sums);
      job.product.is_split() ? block.write_partial(sums, origin) : block.write_result(sums, origin);
    }
    wait_for_stores<0>();
  } else if (is_elected()) {
    for (unsigned i = blockIdx.x / pair; i < tiles.count(); i += gridDim.x / pair)
      block.produce(own_half(i));
  }
  // The other block may still signal this one's barriers.
  __syncwarp();
  sync_cluster();
}

template <class Tile>
struct hopper_split_memory {
  hopper_memory<Tile> block;
  cluster_sums<Tile::consumer_warps, Tile::rows / 2> sums;
};

template <class T, class Tile>
__device__ void multiply_in_splits(const hopper_job<T>& job) {
  using block_type = hopper_block<T, Tile>;
  auto& shared = shared_memory<hopper_split_memory<Tile>>();
  block_type block(job, shared.block);
  if (threadIdx.x == 0) {
    shared.sums.set_up();
    block.set_up();
  }
  const tile_origin origin = tile_order(job.product, Tile::rows, Tile::columns)[blockIdx.x];
  __syncthreads();
  wait_for_kernel_ahead();
  admit_kernel_behind();

  typename block_type::sums_type sums = {};
  if (block_type::is_consumer()) {
    block.consume(sums);
  } else if (is_elected()) {
    block.produce(origin);
  }
  __syncwarp();
  // Once every block is done with its ring, the sums can land there.
  if (job.product.is_split()) sync_cluster();
  if (block_type::is_consumer() && shared.sums.gather(sums, shared.block.stages)) {
    block.write_result(sums, origin);
    wait_for_stores<0>();
  }
}

template <class T, class Tile>
__global__ void __launch_bounds__(LAUNCHFIT_HAS_WGMMA ? Tile::threads : 32, Tile::resident)
    gemm_hopper_pairs(const LAUNCHFIT_GRID_CONSTANT hopper_job<T> job) {
#if LAUNCHFIT_HAS_WGMMA
  multiply_in_pairs<T, Tile>(job);
#else
  trap();
#endif
}

template <class T, class Tile>
__global__ void __launch_bounds__(LAUNCHFIT_HAS_WGMMA ? Tile::threads : 32, Tile::resident)
    gemm_hopper_splits(const LAUNCHFIT_GRID_CONSTANT hopper_job<T> job) {
#if LAUNCHFIT_HAS_WGMMA
  multiply_in_splits<T, Tile>(job);
#else
  trap();
#endif
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
