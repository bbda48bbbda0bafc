// sm_90's tensor memory accelerator (TMA), the barriers that count its bytes, and clusters.
#pragma once

#include <cstdint>
#include <launchfit/runtime/driver_header.hpp>

#include "kernels/gemm/ptx.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

// NOLINTBEGIN(*-make-member-function-const, misc-const-correctness): asm writes unseen.

/// A barrier in shared memory. A phase ends once all its arrivals and expected bytes have come.
class mbarrier {
 public:
  __device__ void initialise(int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address()), "r"(arrivals)
                 : "memory");
  }

  __device__ void arrive_expecting(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address()),
                 "r"(bytes)
                 : "memory");
  }

  /// Arrives at the barrier that has this one's place in that block of the cluster.
  __device__ void arrive_in(unsigned block) {
    asm volatile(
        "{\n.reg .b32 there;\n"
        "mapa.shared::cluster.u32 there, %0, %1;\n"
        "mbarrier.arrive.shared::cluster.b64 _, [there];\n}" ::"r"(address()),
        "r"(block)
        : "memory");
  }

  /// Waits until a phase of that parity has ended. On a new barrier, an odd one has.
  __device__ void wait(unsigned parity) const {
    asm volatile(
        "{\n.reg .pred ended;\n"
        "again:\n"
        "mbarrier.try_wait.parity.shared::cta.b64 ended, [%0], %1;\n"
        "@!ended bra again;\n}" ::"r"(address()),
        "r"(parity)
        : "memory");
  }

  __device__ unsigned address() const { return shared_address(&state_); }

 private:
  std::uint64_t state_;
};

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

/// Waits until all but the latest `Pending` of this thread's stores have read their boxes.
template <int Pending>
__device__ void wait_for_box_stores() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
}

/// Makes this thread's writes to shared memory visible to TMA.
__device__ inline void publish_to_tma() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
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

// NOLINTEND(*-make-member-function-const, misc-const-correctness)

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
