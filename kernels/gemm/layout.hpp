// How a variant would cut up a product, and how long that would take.
#pragma once

#include <cmath>

#include "kernels/gemm/variant.hpp"
#include "kernels/gemm/vector_patches.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

struct gemm_layout {
  gemm_tile tile;       ///< A block's.
  std::int64_t blocks;  ///< For one split of k.
  bool is_turned;
  int row_groups_log2;
  int splits;
  std::int64_t split_depth;
  bool is_cluster;  ///< Whether the splits of a tile are one.
  double time;      ///< See `rough_time`.

  bool needs_workspace() const { return splits > 1 && !is_cluster; }

  template <class T>
  gemm_job<T> applied_to(const gemm_job<T>& given) const {
    gemm_job<T> job = is_turned ? turned(given) : given;
    if (tile.columns <= 8) job.b = with_vector_as_line(job.b);
    job.row_groups_log2 = row_groups_log2;
    job.splits = splits;
    job.split_depth = split_depth;
    return job;
  }
};

/// Whether the variant has so few columns that it is for skinny products, either way round.
template <class T>
bool turns(const gemm_variant<T>& variant, const gemm_job<T>& job) {
  return variant.scheme != gemm_scheme::threads && variant.tile.columns <= 16 &&
         job.a.extent < job.b.extent;
}

/// With k in one piece. `groups_log2` is for the vector kernels alone.
template <class T>
gemm_layout whole_layout(const gemm_variant<T>& variant, const gemm_job<T>& job, int groups_log2) {
  const bool is_turned = turns(variant, job);
  const operand<T>& tall = is_turned ? job.b : job.a;
  gemm_tile tile = variant.tile;
  if (variant.scheme == gemm_scheme::vectors) {
    tile.rows = rows_per_patch<T>(tall.k_contiguous) << groups_log2;
    tile.depth = (vector_threads >> groups_log2) * depth_of_patch<T>(tall.k_contiguous);
  }
  std::int64_t across = blocks_to_cover((is_turned ? job.a : job.b).extent, tile.columns);
  if (variant.scheme == gemm_scheme::pairs) across += across % 2;
  std::int64_t blocks = blocks_to_cover(tall.extent, tile.rows) * across * job.batch;
  if (variant.scheme == gemm_scheme::threads) {
    blocks = blocks_to_cover(blocks, variant.threads);
    tile.rows *= variant.threads;
  }
  return {tile, blocks, is_turned, groups_log2, 1, job.k, variant.scheme == gemm_scheme::clusters,
          0};
}

/// Cuts k into at most that many splits, each of whole stages, as far as the workspace or the
/// cluster allows.
template <class T>
gemm_layout split_into(gemm_layout layout, const gemm_job<T>& job, std::int64_t splits) {
  const std::int64_t per_split = (layout.is_turned ? turned(job) : job).partials_per_split();
  const std::int64_t most =
      layout.is_cluster ? job.room_in_cluster : job.room_for_partials / per_split;
  splits = smaller(smaller(splits, job.k / min_split_depth), most);
  if (splits <= 1) return layout;
  layout.split_depth =
      round_up<std::int64_t>(ceil_div(job.k, splits), larger(layout.tile.depth, 8));
  layout.splits = static_cast<int>(ceil_div(job.k, layout.split_depth));
  return layout;
}

/// Whether the vector kernel can take whole chunks of both operands.
template <class T>
bool suits_vectors(const gemm_job<T>& job, bool is_turned) {
  const operand<T> vectors = with_vector_as_line(is_turned ? job.a : job.b);
  return (is_turned ? job.b : job.a).aligned && vectors.aligned && vectors.k_contiguous;
}

/// The busiest SM's time, in the microseconds of an H200's SM. Large tiles run faster but round the
/// work up further, and a block that is alone on its SM waits more.
template <class T>
double rough_time(const gemm_variant<T>& variant, const gemm_job<T>& job, const gemm_layout& layout,
                  int sm_count) {
  constexpr double measured_sms = 132;
  constexpr double bytes_per_sm_us = 35e3;
  const auto real = [](std::int64_t count) { return static_cast<double>(count); };
  const gemm_tile& tile = layout.tile;
  const gemm_speed& speed = variant.speed;

  const std::int64_t stages =
      blocks_to_cover(larger<std::int64_t>(layout.split_depth, 1), tile.depth);
  double work = 2e-6 * measured_sms * tile.rows * tile.columns * tile.depth * real(stages);
  if (variant.scheme == gemm_scheme::vectors && !suits_vectors(job, layout.is_turned)) work *= 2.7;
  const std::int64_t blocks = blocks_to_cover(layout.blocks * layout.splits, sm_count);
  const double busy = real(blocks) * (work / speed.tflops + speed.tile_us / variant.resident);
  const double waiting =
      real(blocks_to_cover(blocks, variant.resident)) * (work / speed.lone_tflops + speed.tile_us);
  const double computing = larger(busy, waiting);

  const double outputs = real(job.a.extent) * real(job.b.extent) * real(job.batch);
  const double inputs = real(job.a.extent + job.b.extent) * real(job.k) * real(job.batch);
  const double us_per_byte = 1 / (bytes_per_sm_us * sm_count);
  const double moving = sizeof(T) * (inputs + outputs) * us_per_byte;
  const double adding =
      layout.is_cluster ? 1.1 : 2 + 2 * sizeof(real_of<T>) * outputs * layout.splits * us_per_byte;
  return std::sqrt(computing * computing + moving * moving) + (layout.splits > 1 ? adding : 0);
}

/// The most splits that give each block an SM of its own, and enough of k to repay the adding.
/// Where an SM has room for two blocks, one cluster in thirty may share.
inline int splits_in_cluster(std::int64_t tiles, std::int64_t k, int resident, int sm_count) {
  // A cluster lies within one GPC, so some SMs are left over. An H200 holds this many of each size.
  constexpr int clusters_of[max_splits_in_cluster + 1] = {0, 132, 66, 39, 30, 22, 17, 15, 15};
  auto splits = static_cast<int>(smaller<std::int64_t>(k / 256, max_splits_in_cluster));
  for (; splits > 1; --splits) {
    const int apart = clusters_of[splits] * sm_count / clusters_of[1];
    if (tiles <= apart + (resident > 1 && splits > 2 ? apart / 30 : 0)) break;
  }
  return splits;
}

/// The layout with the least `rough_time`.
template <class T>
gemm_layout best_layout(const gemm_variant<T>& variant, const gemm_job<T>& job, int sm_count) {
  int first_groups = 0;
  int last_groups = 0;
  if (variant.scheme == gemm_scheme::vectors) {
    // Where lines run along the rows, fewer than 4 groups would read too little of each.
    const operand<T>& tall = turns(variant, job) ? job.b : job.a;
    const auto patches = blocks_to_cover(tall.extent, rows_per_patch<T>(tall.k_contiguous));
    last_groups = log2_of(ceil_power_of_two(patches, max_row_groups(tall.k_contiguous)));
    const bool is_skinny = smaller(job.a.extent, job.b.extent) <= 4 * variant.tile.columns;
    first_groups = !is_skinny ? last_groups : tall.k_contiguous ? 0 : smaller(2, last_groups);
  }

  gemm_layout best{};
  const auto consider = [&](gemm_layout layout) {
    layout.time = rough_time(variant, job, layout, sm_count);
    if (best.splits == 0 || layout.time < best.time) best = layout;
  };
  for (int groups = first_groups; groups <= last_groups; ++groups) {
    const gemm_layout whole = whole_layout(variant, job, groups);
    consider(whole);
    if (whole.is_cluster) {
      const int splits = splits_in_cluster(whole.blocks, job.k, variant.resident, sm_count);
      if (splits > 1) consider(split_into(whole, job, splits));
      continue;
    }
    if (job.room_for_partials == 0 || variant.scheme == gemm_scheme::threads) continue;
    for (const int blocks_per_sm : {1, 2, 3, 4, 6}) {
      if (blocks_per_sm * sm_count >= 2 * whole.blocks)
        consider(split_into(whole, job, blocks_per_sm * sm_count / whole.blocks));
    }
  }
  return best;
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
