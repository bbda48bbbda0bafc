// What GEMM alone needs of sm_90: TMA's boxes, and clusters.
#pragma once

#include <cstdint>
#include <launchfit/runtime/driver_header.hpp>

#include "kernels/common/bulk_copies.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

// NOLINTBEGIN(misc-const-correctness): asm writes unseen.

/// A box's corner in a tensor, fastest axis first.
struct box_corner {
  int x;
  int y;
  int z;
};

__device__ inline void prefetch_map(const CUtensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

/// Starts copying a box to shared memory, with zeros outside the tensor. `done` counts its bytes.
__device__ inline void load_box(void* to, const CUtensorMap& map, box_corner at, mbarrier& done) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(shared_address(to)),
      "l"(&map), "r"(at.x), "r"(at.y), "r"(at.z), "r"(done.address())
      : "memory");
}

/// The same with one read, to that place and barrier in both blocks of a cluster of two.
__device__ inline void load_box_for_pair(void* to, const CUtensorMap& map, box_corner at,
                                         mbarrier& done) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(shared_address(to)),
      "l"(&map), "r"(at.x), "r"(at.y), "r"(at.z), "r"(done.address()), "h"(std::uint16_t{3})
      : "memory");
}

/// Starts copying a box from shared memory, leaving out what is outside the tensor.
__device__ inline void store_box(const void* from, const CUtensorMap& map, box_corner at) {
  asm volatile(
      "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%1, {%2, %3, %4}], [%0];\n"
      "cp.async.bulk.commit_group;" ::"r"(shared_address(from)),
      "l"(&map), "r"(at.x), "r"(at.y), "r"(at.z)
      : "memory");
}

/// Starts a store to that place in another block of the cluster, whose `done` counts its bytes.
__device__ inline void store_in(unsigned block, float4& to, float4 value, mbarrier& done) {
  asm volatile(
      "{\n.reg .b32 there, barrier;\n"
      "mapa.shared::cluster.u32 there, %0, %2;\n"
      "mapa.shared::cluster.u32 barrier, %1, %2;\n"
      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.f32"
      " [there], {%3, %4, %5, %6}, [barrier];\n}" ::"r"(shared_address(&to)),
      "r"(done.address()), "r"(block), "f"(value.x), "f"(value.y), "f"(value.z), "f"(value.w)
      : "memory");
}

/// Stores four 8 x 8 squares of 16-bit elements, held as `multiply_async` holds its sums. Lane i
/// gives the address of row i % 8 of square i / 8.
__device__ inline void store_squares(void* row, const unsigned (&pairs)[4]) {
  asm volatile(
      "stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(shared_address(row)),
      "r"(pairs[0]), "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3])
      : "memory");
}

/// True in one lane of the warp. Unlike a test of the lane, it tells the compiler so.
__device__ inline bool is_elected() {
  unsigned elected = 0;
  asm volatile("{\n.reg .pred one;\nelect.sync _|one, 0xFFFFFFFF;\nselp.b32 %0, 1, 0, one;\n}"
               : "=r"(elected));
  return elected != 0;
}

/// Makes new barriers visible to the cluster, from the next `sync_cluster` on.
__device__ inline void publish_barriers() {
  asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

/// Waits for every thread of the cluster. It orders no writes, which would cost a trip to the L2.
__device__ inline void sync_cluster() {
  asm volatile("barrier.cluster.arrive.relaxed;\nbarrier.cluster.wait;" ::: "memory");
}

// NOLINTEND(misc-const-correctness)

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
