// The 16-bit product on sm_90a: TMA feeds wgmma, and each warp has one job.
//
// Blocks stay resident, in clusters of two that take tiles in turn. A pair's tiles lie side by
// side, so they need the same rows of A: each block fetches half of those, for both.
//
//                      +--------------- ring of stages ---------------+
//    producer warp --> | A: panels of 64 x 64   B: a panel per group  | --> groups of 4 warps,
//          ^           +----------------------------------------------+     64 columns of C each
//          +------------ "empty", from both blocks' groups ----------------------+
//                                                                                v
//                                            C <-- TMA <-- strips of 64 rows x 16 columns
//
// wgmma holds neighbours along its second axis, and C has them along its first. So it computes the
// transpose, with B on its left.
#pragma once

#include "kernels/common/long_sums.hpp"
#include "kernels/gemm/hopper_ptx.hpp"
#include "kernels/gemm/output.hpp"
#include "kernels/gemm/wgmma.hpp"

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

constexpr int panel_side = 64;  ///< 128 bytes, the span of the widest swizzle.
constexpr int strip_columns = 16;
constexpr int pair = 2;

template <int Rows, int Columns, int Stages>
struct hopper_tile {
  static constexpr int rows = Rows;
  static constexpr int columns = Columns;
  static constexpr int stages = Stages;
  static constexpr int panels = Rows / panel_side;
  static constexpr int groups = Columns / panel_side;
  static constexpr int consumer_warps = 4 * groups;
  static constexpr int threads = 32 * (consumer_warps + 1);

  static_assert(Rows % panel_side == 0 && Columns % panel_side == 0, "a tile is whole panels");
  static_assert(Rows >= 128 && Rows <= 256, "wgmma.hpp has the widths from 128 to 256");
  static_assert(Stages >= 2, "TMA fills one stage while wgmma reads another");
};

/// Boxes are a panel of A or B, or a strip of C. In shared memory their lines are swizzled: chunk c
/// of line l is at chunk c ^ (l % 8).
template <class T>
struct hopper_job {
  CUtensorMap a;
  CUtensorMap b;
  CUtensorMap c;
  gemm_job<T> product;
};

template <class Tile>
struct hopper_memory {
  using line = uint4[8];
  using panel = line[panel_side];
  using strip = line[strip_columns];
  struct stage {
    panel a[Tile::panels];
    panel b[Tile::groups];
  };

  stage stages[Tile::stages];
  strip strips[Tile::consumer_warps][2];
  mbarrier full[Tile::stages];
  mbarrier empty[Tile::stages];
};

/// Tells wgmma where 16 steps of k lie, from `k` on, in a run of panels.
template <bool KContiguous>
__device__ std::uint64_t describe_panels(const void* first, int k) {
  constexpr unsigned line_bytes = 2 * panel_side;
  constexpr std::uint64_t to_next_panel = KContiguous ? 16 : panel_side * line_bytes;
  constexpr std::uint64_t to_next_8_lines = 8 * line_bytes;
  constexpr std::uint64_t swizzle_128_bytes = 1;
  // Within a cluster, the address's high bits name the block.
  const unsigned start = (shared_address(first) & 0x3FFFFU) / 16 +
                         static_cast<unsigned>(k) * (KContiguous ? 2 : line_bytes) / 16;
  return start | to_next_panel / 16 << 16U | to_next_8_lines / 16 << 32U | swizzle_128_bytes << 62U;
}

template <class T, class Tile>
class hopper_block {
 public:
  __device__ explicit hopper_block(const hopper_job<T>& job)
      : maps_(job),
        job_(job.product),
        shared_(shared_memory<memory>()),
        depth_(static_cast<int>(own_depth(job_))) {}

  __device__ void run() {
    if (threadIdx.x == 0) set_up();
    sync_cluster();
    wait_for_kernel_ahead();
    admit_kernel_behind();

    const tile_order tiles(job_, Tile::rows, pair * Tile::columns);
    if (warp() < Tile::consumer_warps) {
      float sums[Tile::rows / 2] = {};
      for (unsigned i = blockIdx.x / pair; i < tiles.count(); i += gridDim.x / pair) {
        const tile_origin origin = own_half(tiles[i]);
        sum_in_stretches<T, Tile::rows / 2>(
            sums, depth_, terms_per_stretch<T>, [&](std::int64_t k, int depth) {
              with_layouts(job_, [&](auto a, auto b) { this->multiply(a, b, sums, depth, k > 0); });
            });
        if (job_.is_split()) {
          write_partial(sums, origin);
        } else {
          job_.beta == 0 ? write<false>(sums, origin) : write<true>(sums, origin);
        }
      }
      wait_for_stores<0>();
    } else if (is_elected()) {
      for (unsigned i = blockIdx.x / pair; i < tiles.count(); i += gridDim.x / pair)
        produce(own_half(tiles[i]));
    }
    // The other block may still signal this one's barriers.
    __syncwarp();
    sync_cluster();
  }

 private:
  using memory = hopper_memory<Tile>;
  using sums_type = float[Tile::rows / 2];

  __device__ static int warp() { return static_cast<int>(warp_in_block()); }
  __device__ static int rank() { return static_cast<int>(blockIdx.x % pair); }

  __device__ static tile_origin own_half(tile_origin origin) {
    origin.column += rank() * Tile::columns;
    return origin;
  }

  __device__ void set_up() {
    prefetch_map(maps_.a);
    prefetch_map(maps_.b);
    prefetch_map(maps_.c);
    for (int stage = 0; stage < Tile::stages; ++stage) {
      shared_.full[stage].initialise(1);
      shared_.empty[stage].initialise(pair * Tile::consumer_warps);
    }
    publish_barriers();
  }

  __device__ void next_stage() {
    if (++stage_ < Tile::stages) return;
    stage_ = 0;
    phase_ ^= 1U;
  }

  __device__ static box_corner corner_in(const operand<T>& side, std::int64_t along, int k,
                                         unsigned matrix) {
    const auto at = static_cast<int>(along);
    const int z = side.stride == 0 ? 0 : static_cast<int>(matrix);
    return side.k_contiguous ? box_corner{k, at, z} : box_corner{at, k, z};
  }

  __device__ void produce(const tile_origin& origin) {
    const auto first_k = static_cast<int>(own_first_k(job_));
#pragma unroll 1
    for (int k = first_k; k < first_k + depth_; k += panel_side, next_stage()) {
      typename memory::stage& stage = shared_.stages[stage_];
      mbarrier& full = shared_.full[stage_];
      shared_.empty[stage_].wait(phase_ ^ 1U);
      full.arrive_expecting(sizeof stage);
#pragma unroll
      for (int first = 0; first < Tile::panels; first += pair) {
        const int i = first + rank();
        const box_corner at = corner_in(job_.a, origin.row + i * panel_side, k, origin.matrix);
        if (i < Tile::panels) load_box_for_pair(stage.a[i], maps_.a, at, full);
      }
#pragma unroll
      for (int i = 0; i < Tile::groups; ++i) {
        const box_corner at = corner_in(job_.b, origin.column + i * panel_side, k, origin.matrix);
        load_box(stage.b[i], maps_.b, at, full);
      }
    }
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
    if (lane() < pair) shared_.empty[stage].arrive_in(static_cast<unsigned>(lane()));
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

template <class T, class Tile>
__global__ void __launch_bounds__(LAUNCHFIT_HAS_WGMMA ? Tile::threads : 32, 1)
    gemm_on_hopper(const LAUNCHFIT_GRID_CONSTANT hopper_job<T> job) {
#if LAUNCHFIT_HAS_WGMMA
  hopper_block<T, Tile>(job).run();
#else
  trap();
#endif
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
