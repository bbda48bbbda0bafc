// The stages of a 16-bit product on sm_90a: TMA feeds wgmma, and each warp has one job.
//
//                      +--------------- ring of stages ---------------+
//    producer warp --> | A: panels of 64 x 64   B: a panel per group  | --> groups of 4 warps,
//          ^           +----------------------------------------------+     64 columns of C each
//          +------------ "empty", from the groups of every sharer ---------------+
//                                                                                v
//                                            C <-- TMA <-- strips of 64 rows x 16 columns
//
// wgmma holds neighbours along its second axis, and C has them along its first. So it computes the
// transpose, with B on its left.
#pragma once

#include "kernels/common/long_sums.hpp"
#include "kernels/gemm/hopper_tile.hpp"
#include "kernels/gemm/output.hpp"
#include "kernels/gemm/wgmma.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <class T, class Tile>
class hopper_block {
 public:
  using memory = hopper_memory<Tile>;
  using sums_type = float[Tile::rows / 2];

  __device__ hopper_block(const hopper_job<T>& job, memory& shared)
      : maps_(job), job_(job.product), shared_(shared), depth_(static_cast<int>(own_depth(job_))) {}

  __device__ static int warp() { return static_cast<int>(warp_in_block()); }
  __device__ static bool is_consumer() { return warp() < Tile::consumer_warps; }
  __device__ static int sharer() { return static_cast<int>(blockIdx.x % Tile::sharers); }

  /// By one thread, before the sharers meet.
  __device__ void set_up() {
    prefetch_map(map_for(maps_.a, job_.a.extent));
    prefetch_map(map_for(maps_.b, job_.b.extent));
    prefetch_map(maps_.c);
    for (int stage = 0; stage < Tile::stages; ++stage) {
      shared_.full[stage].initialise(1);
      shared_.empty[stage].initialise(Tile::sharers * Tile::consumer_warps);
    }
    publish_barriers();
  }

  /// By one thread of the producer warp.
  __device__ void produce(const tile_origin& origin) {
    const int rows = at_most(Tile::rows, job_.a.extent - origin.row);
    const int columns = max(0, at_most(Tile::columns, job_.b.extent - origin.column));
    const int bytes = bytes_in_stage(job_.a, rows) + bytes_in_stage(job_.b, columns);
    const auto first_k = static_cast<int>(own_first_k(job_));
#pragma unroll 1
    for (int k = first_k; k < first_k + depth_; k += panel_side, next_stage()) {
      typename memory::stage& stage = shared_.stages[stage_];
      mbarrier& full = shared_.full[stage_];
      shared_.empty[stage_].wait(phase_ ^ 1U);
      full.arrive_expecting(bytes);
#pragma unroll
      for (int first = 0; first < Tile::panels; first += Tile::sharers) {
        const int i = first + sharer();
        if (i * panel_side >= rows) break;
        const CUtensorMap& map = map_for(maps_.a, rows - i * panel_side);
        const box_corner at = corner_in(job_.a, origin.row + i * panel_side, k, origin.matrix);
        Tile::sharers == pair ? load_box_for_pair(stage.a[i], map, at, full)
                              : load_box(stage.a[i], map, at, full);
      }
#pragma unroll
      for (int i = 0; i < Tile::groups; ++i) {
        if (i * panel_side >= columns) break;
        const box_corner at = corner_in(job_.b, origin.column + i * panel_side, k, origin.matrix);
        load_box(stage.b[i], map_for(maps_.b, columns - i * panel_side), at, full);
      }
    }
  }

  /// Sets the sums to the block's split of the next tile that is produced.
  __device__ void consume(sums_type& sums) {
    sum_in_stretches<T, Tile::rows / 2>(
        sums, depth_, terms_per_stretch<T>, [&](std::int64_t k, int depth) {
          with_layouts(job_, [&](auto a, auto b) { this->multiply(a, b, sums, depth, k > 0); });
        });
  }

  __device__ void write_partial(const sums_type& sums, const tile_origin& origin) const {
    const tile_of_c<T> c(job_, origin, Tile::rows, Tile::columns);
    const int column = strip_columns * warp() + lane() / 4;
#pragma unroll
    for (int i = 0; i < Tile::rows / 2; i += 2) {
      c.write_partial(i / 4 * 8 + 2 * (lane() % 4), column + i / 2 % 2 * 8,
                      pack<T, 2>{{sums[i], sums[i + 1]}});
    }
  }

  /// The warp must `wait_for_stores<0>` before it ends.
  __device__ void write_result(const sums_type& sums, const tile_origin& origin) {
    job_.beta == 0 ? write<false>(sums, origin) : write<true>(sums, origin);
  }

 private:
  __device__ void next_stage() {
    if (++stage_ < Tile::stages) return;
    stage_ = 0;
    phase_ ^= 1U;
  }

  __device__ static const CUtensorMap& map_for(const panel_maps& maps, std::int64_t left) {
    return left < panel_side ? maps.last : maps.whole;
  }

  /// Of that many of the tile's rows or columns.
  __device__ static int bytes_in_stage(const operand<T>& side, int count) {
    const int in_panels = (count + panel_side - 1) / panel_side * panel_side;
    return (side.k_contiguous ? count : in_panels) *
           static_cast<int>(sizeof(typename memory::line));
  }

  __device__ static box_corner corner_in(const operand<T>& side, std::int64_t along, int k,
                                         unsigned matrix) {
    const auto at = static_cast<int>(along);
    const int z = side.stride == 0 ? 0 : static_cast<int>(matrix);
    return side.k_contiguous ? box_corner{k, at, z} : box_corner{at, k, z};
  }

  /// One stage is always being multiplied while the next is queued, so the tensor cores never rest.
  template <bool AlongKInA, bool AlongKInB>
  __device__ void multiply(lines_along_k<AlongKInA> /*in_a*/, lines_along_k<AlongKInB> /*in_b*/,
                           sums_type& sums, int depth, bool adds) {
    const int group = warp() / 4;
    int previous = 0;
    int step = 0;
    pin(sums);
    // Given a loop that might not run at all, ptxas waits after every wgmma.
#pragma unroll 1
    do {
      const typename memory::stage& stage = shared_.stages[stage_];
      shared_.full[stage_].wait(phase_);
      begin_multiplies();
#pragma unroll
      for (int k = 0; k < panel_side; k += 16) {
        multiply_async<AlongKInB, AlongKInA>(
            job_.a.data, sums, describe_panels<AlongKInB>(stage.b[group], k),
            describe_panels<AlongKInA>(stage.a, k), adds || step + k > 0);
      }
      commit_multiplies();
      wait_for_multiplies<1>();
      if (step > 0) release(previous);
      previous = stage_;
      next_stage();
    } while (++step * panel_side < depth);
    wait_for_multiplies<0>();
    pin(sums);
    release(previous);
  }

  __device__ void release(int stage) {
    if (Tile::sharers == 1 && lane() == 0) shared_.empty[stage].arrive();
    if (Tile::sharers == pair && lane() < pair)
      shared_.empty[stage].arrive_in(static_cast<unsigned>(lane()));
  }

  /// Each warp writes its own 16 columns, filling one strip while TMA drains the other.
  template <bool AddsToC>
  __device__ void write(const sums_type& sums, const tile_origin& origin) {
    const tile_of_c<T> c(job_, origin, Tile::rows, Tile::columns);
    const int own = warp();
#pragma unroll
    for (int panel = 0; panel < Tile::panels; ++panel, strip_ ^= 1) {
      typename memory::strip& strip = shared_.strips[own][strip_];
      wait_for_stores<1>();
      __syncwarp();
#pragma unroll
      for (int chunk = 0; chunk < 8; chunk += 2) {
        unsigned pairs[4];
#pragma unroll
        for (int square = 0; square < 4; ++square) {
          const float* const two = &sums[32 * panel + 4 * chunk + 2 * square];
          pack<T, 2> result = pack<T, 2>{{two[0], two[1]}}.scaled(job_.alpha);
          const int row = panel_side * panel + 8 * (chunk + square / 2) + 2 * (lane() % 4);
          const int column = strip_columns * own + 8 * (square % 2) + lane() / 4;
          if (AddsToC && c.holds(row, column))
            result.add(job_.beta, pack<T, 2>::load_writable(c.at(row, column)));
          pairs[square] = result.rounded();
        }
        store_squares(&strip[lane() % 16][(chunk + lane() / 16) ^ (lane() % 8)], pairs);
      }
      publish_to_tma();
      __syncwarp();
      if (is_elected()) {
        store_box(strip, maps_.c,
                  {static_cast<int>(origin.row) + panel_side * panel,
                   static_cast<int>(origin.column) + strip_columns * own,
                   static_cast<int>(origin.matrix)});
      }
    }
  }

  const hopper_job<T>& maps_;
  const gemm_job<T>& job_;
  memory& shared_;
  int depth_;
  int stage_ = 0;
  unsigned phase_ = 0;  ///< Flips at each pass around the ring.
  int strip_ = 0;
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
