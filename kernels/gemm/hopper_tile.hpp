// A tile on sm_90a, and how its operands lie in shared memory.
#pragma once

#include "kernels/gemm/hopper_ptx.hpp"
#include "kernels/gemm/job.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

constexpr int panel_side = 64;  ///< 128 bytes, the span of the widest swizzle.
constexpr int strip_columns = 16;
constexpr int pair = 2;

/// `Sharers` are the blocks that fetch the same rows of A together: a pair, or 1.
template <int Sharers, int Rows, int Columns, int Stages, int Resident>
struct hopper_tile {
  static constexpr int rows = Rows;
  static constexpr int columns = Columns;
  static constexpr int stages = Stages;
  static constexpr int sharers = Sharers;
  static constexpr int resident = Resident;
  static constexpr int panels = Rows / panel_side;
  static constexpr int groups = Columns / panel_side;
  static constexpr int consumer_warps = 4 * groups;
  static constexpr int threads = 32 * (consumer_warps + 1);

  static_assert(Rows % panel_side == 0 && Columns % panel_side == 0, "a tile is whole panels");
  static_assert(Rows <= 256, "wgmma is no wider");
  static_assert(Stages >= 2, "TMA fills one stage while wgmma reads another");
};

/// TMA takes longer over lines that are outside a tensor than over those within it. So a last panel
/// that lacks lines has a box of its own. What it leaves in shared memory reaches only sums that
/// are outside C.
struct panel_maps {
  CUtensorMap whole;
  CUtensorMap last;
};

/// Boxes are a panel of A or B, or a strip of C. In shared memory their lines are swizzled: chunk c
/// of line l is at chunk c ^ (l % 8).
template <class T>
struct hopper_job {
  panel_maps a;
  panel_maps b;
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

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
