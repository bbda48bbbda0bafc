// Adds up the splits of k that the blocks of one cluster hold, with no workspace and no second
// kernel. Warp w's sums all go to block w % splits, so the blocks share the traffic and the
// writing.
#pragma once

#include "kernels/common/warps.hpp"
#include "kernels/gemm/hopper_ptx.hpp"
#include "kernels/gemm/job.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// In shared memory, for `Warps` warps whose threads each hold `Count` sums. The cluster is the
/// grid's y.
template <int Warps, int Count>
class cluster_sums {
 public:
  /// By one thread, before the barriers are published.
  __device__ void set_up() {
    for (mbarrier& each : arrived_) each.initialise(1);
  }

  /// Returns whether this warp now holds the totals, which are added in a fixed order. `room` is
  /// shared memory that no block of the cluster still uses.
  template <class Room>
  __device__ bool gather(float (&sums)[Count], Room& room) {
    static_assert(sizeof(parcel) * (Warps + max_splits_in_cluster - 2) <= sizeof room,
                  "a block has a parcel from each other block, for each warp that it totals");
    const unsigned splits = gridDim.y;
    if (splits == 1) return true;
    const unsigned warp = warp_in_block();
    const unsigned owner = warp % splits;
    parcel* const inbox = reinterpret_cast<parcel*>(&room) + warp / splits * (splits - 1);
    if (blockIdx.y != owner) {
      send(sums, inbox[blockIdx.y - (blockIdx.y > owner ? 1 : 0)], arrived_[warp], owner);
      return false;
    }
    if (lane() == 0)
      arrived_[warp].arrive_expecting(static_cast<int>(sizeof(parcel) * (splits - 1)));
    arrived_[warp].wait(0);
#pragma unroll 1
    for (unsigned other = 0; other < splits - 1; ++other) add(sums, inbox[other]);
    return true;
  }

 private:
  /// One warp's sums.
  using parcel = float4[Count / 4][warp_size];

  __device__ static void send(const float (&sums)[Count], parcel& to, mbarrier& done,
                              unsigned block) {
#pragma unroll
    for (int i = 0; i < Count; i += 4)
      store_in(block, to[i / 4][lane()], {sums[i], sums[i + 1], sums[i + 2], sums[i + 3]}, done);
  }

  __device__ static void add(float (&sums)[Count], const parcel& from) {
#pragma unroll
    for (int i = 0; i < Count; i += 4) {
      const float4 four = from[i / 4][lane()];
      sums[i] += four.x;
      sums[i + 1] += four.y;
      sums[i + 2] += four.z;
      sums[i + 3] += four.w;
    }
  }

  mbarrier arrived_[Warps];
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
