// The contents of a `work`, as the planner reads them.
#pragma once

#include <cstdint>
#include <launchfit/model/launch_modes.hpp>
#include <launchfit/model/shared_function.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

enum class work_kind : std::uint8_t { cover, strided, blocks, exact, split };

struct launch_request {
  work_kind kind = work_kind::cover;
  std::uint8_t rank = 1;  ///< Axes of `size` that the caller gave. With grid_yz, 1.
  bool any_warp_multiple = false;
  bool wide_index = false;
  /// Some items in 1-D or 2-D, or a split of a 1-D block, with no modifier that bears on the
  /// policy.
  bool plain = false;
  bool is_pinned[3] = {};  ///< By the caller, on each axis of the block.
  int required_sm = 0;
  axes split_axes = axis::x;

  /// Items on the first `rank` axes of cover and strided work; blocks everywhere else.
  extents size;

  /// 0 on the axes that the planner may choose. The others are pinned, or follow from the kind of
  /// work, as y and z are 1 in 1-D work.
  extents block{0, 0, 0};
  dims original;  ///< The block that split work was written for.
  std::int64_t min_threads = 1;
  std::int64_t max_threads = INT64_MAX;
  std::int64_t items_per_block = 0;  ///< The caller's hint, or 0.

  std::int64_t shared_bytes = 0;
  std::int64_t shared_bytes_per_thread = 0;
  std::int64_t shared_bytes_per_warp = 0;
  shared_function shared_for;

  launch_modes modes;
  const char* name = nullptr;

  /// The first misuse of a factory or modifier. It waits here so that try_launch can report it.
  const char* mistake = nullptr;
  std::int64_t mistaken_value = 0;

  bool counts_items_on(int axis) const {
    return (kind == work_kind::cover || kind == work_kind::strided) && axis < rank;
  }
  bool empty() const { return size.x == 0 || size.y == 0 || size.z == 0; }
  bool shared_grows_with_block() const {
    return (shared_bytes_per_thread | shared_bytes_per_warp) != 0 || shared_for;
  }
  bool block_is_pinned() const { return block.x != 0 && block.y != 0 && block.z != 0; }

  /// `problem` is a sentence, in which "%" stands for `value`.
  void expect(bool holds, const char* problem, std::int64_t value = 0) {
    if (holds || mistake != nullptr) return;
    mistake = problem;
    mistaken_value = value;
  }

  void set_size(const extents& new_size) {
    size = new_size;
    expect(size.x >= 0, "its x extent is negative (%).", size.x);
    expect(size.y >= 0, "its y extent is negative (%).", size.y);
    expect(size.z >= 0, "its z extent is negative (%).", size.z);
  }

  void pin_block(int axis, std::int64_t threads) {
    expect(threads > 0,
           axis == 0   ? "its block's x size is %, and must be positive."
           : axis == 1 ? "its block's y size is %, and must be positive."
                       : "its block's z size is %, and must be positive.",
           threads);
    expect(!is_pinned[axis] || block[axis] == threads,
           axis == 0   ? "its block's x size is already pinned to %."
           : axis == 1 ? "its block's y size is already pinned to %."
                       : "its block's z size is already pinned to %.",
           block[axis]);
    is_pinned[axis] = true;
    block.on(axis) = threads;
  }

  /// Whether only the block's x is free, unless the caller pins that too.
  bool flat() const { return rank == 1 || kind == work_kind::blocks; }
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
