// sm_90's tensor memory accelerator (TMA), and the barriers that count its bytes.
#pragma once

#include <cstdint>

#include "kernels/common/shared_copies.hpp"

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

  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address()) : "memory");
  }

  __device__ void expect(int bytes) {
    asm volatile("mbarrier.expect_tx.shared::cta.b64 [%0], %1;" ::"r"(address()), "r"(bytes)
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

/// Starts copying whole, aligned chunks of 16 bytes to shared memory. `done` counts their bytes.
__device__ inline void load_bulk(void* to, const void* from, int bytes, mbarrier& done) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(shared_address(to)),
      "l"(from), "r"(bytes), "r"(done.address())
      : "memory");
}

/// Starts copying such chunks from shared memory.
__device__ inline void store_bulk(void* to, const void* from, int bytes) {
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(to),
               "r"(shared_address(from)), "r"(bytes)
               : "memory");
}

/// Makes one group of this thread's stores since the last.
__device__ inline void commit_stores() { asm volatile("cp.async.bulk.commit_group;" ::: "memory"); }

/// Waits until all but the latest `Pending` of this thread's groups have read shared memory.
template <int Pending>
__device__ void wait_for_stores() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
}

/// Makes this thread's writes to shared memory visible to TMA.
__device__ inline void publish_to_tma() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// NOLINTEND(*-make-member-function-const, misc-const-correctness)

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
