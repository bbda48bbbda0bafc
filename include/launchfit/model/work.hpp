// The caller's statement of how a kernel indexes, and so of what the library may choose.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <launchfit/model/arithmetic.hpp>
#include <launchfit/model/request.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

struct work_access;

}  // namespace detail

/// An immutable description of a launch. Start from `cover`, `strided`, `blocks`, `split` or
/// `exact`; each modifier returns a new value.
class work {
 public:
  /// At least `threads` per block.
  LAUNCHFIT_NODISCARD work min_block(std::int64_t threads) const {
    work next = constrained();
    next.request_.expect(threads > 0, "min_block(%) must be positive.", threads);
    next.request_.min_threads = detail::larger(request_.min_threads, threads);
    return next;
  }

  /// At most `threads` per block.
  LAUNCHFIT_NODISCARD work max_block(std::int64_t threads) const {
    work next = constrained();
    next.request_.expect(threads > 0, "max_block(%) must be positive.", threads);
    next.request_.max_threads = detail::smaller(request_.max_threads, threads);
    return next;
  }

  /// Pins one axis of the block. The library still chooses the others that the work leaves free.
  LAUNCHFIT_NODISCARD work block_x(std::int64_t threads) const { return pinned(0, threads); }
  /// As block_x(), for y.
  LAUNCHFIT_NODISCARD work block_y(std::int64_t threads) const { return pinned(1, threads); }
  /// As block_x(), for z.
  LAUNCHFIT_NODISCARD work block_z(std::int64_t threads) const { return pinned(2, threads); }

  /// Pins the whole block. The library still computes the grid.
  LAUNCHFIT_NODISCARD work block(const extents& size) const {
    work next = constrained();
    next.request_.pin_block(0, size.x);
    next.request_.pin_block(1, size.y);
    next.request_.pin_block(2, size.z);
    return next;
  }
  /// The same, by its sides.
  LAUNCHFIT_NODISCARD work block(std::int64_t x, std::int64_t y, std::int64_t z = 1) const {
    return block({x, y, z});
  }

  /// Allows blocks such as 96 and 768, which would break a halving reduction.
  LAUNCHFIT_NODISCARD work any_warp_multiple() const {
    work next = *this;
    next.request_.any_warp_multiple = true;
    return next;
  }

  /// For `blocks` work: how many items the threads of each block share out, such as a row's length.
  /// It is a hint for speed alone, and never changes which blocks are permitted.
  LAUNCHFIT_NODISCARD work items_per_block(std::int64_t items) const {
    work next = constrained();
    next.request_.expect(request_.kind == detail::work_kind::blocks,
                         "items_per_block() applies only to blocks work.");
    next.request_.expect(items >= 0, "items_per_block(%) is negative.", items);
    next.request_.items_per_block = detail::larger<std::int64_t>(items, 1);
    return next;
  }

  /// Dynamic shared memory. All the shared modifiers add up, also when one is repeated.
  LAUNCHFIT_NODISCARD work shared(std::int64_t bytes) const {
    return add_shared(&detail::launch_request::shared_bytes, bytes, "shared(%) is negative.");
  }
  /// Dynamic shared memory for each of the block's threads.
  LAUNCHFIT_NODISCARD work shared_per_thread(std::int64_t bytes) const {
    return aware_of_its_block().add_shared(&detail::launch_request::shared_bytes_per_thread, bytes,
                                           "shared_per_thread(%) is negative.");
  }
  /// Dynamic shared memory for each of the block's warps.
  LAUNCHFIT_NODISCARD work shared_per_warp(std::int64_t bytes) const {
    return aware_of_its_block().add_shared(&detail::launch_request::shared_bytes_per_warp, bytes,
                                           "shared_per_warp(%) is negative.");
  }

  /// Dynamic shared memory as a pure function from the block (`dims` or `dim3`) to bytes.
  /// Every plan calls it, for several blocks.
  template <class Function>
  LAUNCHFIT_NODISCARD work shared_for(Function bytes_for_block) const {
    work next = aware_of_its_block();
    next.request_.expect(!request_.shared_for, "shared_for() is given twice; add the two in one.");
    next.request_.shared_for = detail::shared_function(bytes_for_block);
    return next;
  }

  /// Sets the grid's y and z for 1-D work, such as a batch and a channel count.
  LAUNCHFIT_NODISCARD work grid_yz(std::int64_t y, std::int64_t z = 1) const {
    work next = constrained();
    next.request_.expect(request_.rank != 2,
                         "grid_yz() applies only to 1-D work. For a batch of 2-D work in "
                         "blockIdx.z, use grid_z().");
    next.request_.expect(request_.rank == 1,
                         "grid_yz() applies only to 1-D cover, strided and blocks work.");
    next.request_.set_size({request_.size.x, y, z});
    return next;
  }

  /// Sets the grid's z for 1-D or 2-D work, such as a batch of images.
  LAUNCHFIT_NODISCARD work grid_z(std::int64_t z) const {
    work next = constrained();
    next.request_.expect(request_.rank <= 2 || request_.kind == detail::work_kind::blocks,
                         "grid_z() applies only to 1-D and 2-D cover, strided and blocks work.");
    next.request_.set_size({request_.size.x, request_.size.y, z});
    return next;
  }

  /// Promises that the kernel's index cannot overflow, which lifts the limit of 2^31 on an axis.
  LAUNCHFIT_NODISCARD work wide_index() const {
    work next = *this;
    next.request_.wide_index = true;
    return next;
  }

  /// States that the kernel's body is compiled only from this architecture on: 80 for sm_80.
  LAUNCHFIT_NODISCARD work requires_sm(int sm) const {
    work next = constrained();
    next.request_.expect(sm >= 10, "requires_sm(%) is no architecture; write 80 for sm_80.", sm);
    next.request_.required_sm = detail::larger(request_.required_sm, sm);
    return next;
  }

  /// Keeps every block resident at once, so that the kernel may synchronise its grid.
  LAUNCHFIT_NODISCARD work cooperative() const {
    work next = constrained();
    next.request_.modes.cooperative = true;
    return next;
  }

  /// Groups the blocks in clusters. A kernel with __cluster_dims__ gets those without this.
  LAUNCHFIT_NODISCARD work cluster(std::int64_t x, std::int64_t y = 1, std::int64_t z = 1) const {
    work next = constrained();
    for (const std::int64_t size : {x, y, z}) {
      next.request_.expect(size > 0 && size <= UINT16_MAX, "cluster() has a size of %.", size);
    }
    next.request_.expect(!request_.modes.has_cluster(), "cluster() is given twice.");
    next.request_.modes.cluster = detail::narrow({x, y, z});
    return next;
  }

  /// The same, from a `dim3`.
  template <class Dims, class = decltype(Dims::z)>
  LAUNCHFIT_NODISCARD work cluster(const Dims& size) const {
    return cluster(size.x, size.y, size.z);
  }

  /// Lets the kernel start before the one ahead of it in the stream has ended. It must call
  /// cudaGridDependencySynchronize() before it reads that one's results.
  LAUNCHFIT_NODISCARD work programmatic_dependency() const {
    work next = constrained();
    next.request_.modes.programmatic_dependency = true;
    return next;
  }

  /// Passes up to 16 `cudaLaunchAttribute`s on to CUDA, such as a priority. They are not copied,
  /// and must outlive this work and its plans. Those that bear on the shape have modifiers instead.
  LAUNCHFIT_NODISCARD work attributes(const cudaLaunchAttribute_st* list, int count) const {
    work next = constrained();
    next.request_.expect(count >= 0 && count <= detail::max_own_attributes,
                         "attributes() is given %, and takes 0 to 16.", count);
    next.request_.expect(list != nullptr || count == 0, "attributes() is given a null pointer.");
    next.request_.expect(request_.modes.attribute_count == 0, "attributes() is given twice.");
    next.request_.modes.attributes = list;
    next.request_.modes.attribute_count = count;
    return next;
  }

  /// The kernel's name in messages and tuning files. It must outlive this work and its plans.
  LAUNCHFIT_NODISCARD work named(const char* name) const {
    work next = *this;
    next.request_.name = name;
    return next;
  }

 private:
  friend struct detail::work_access;

  work(detail::work_kind kind, int rank, const extents& size) {
    request_.kind = kind;
    request_.rank = static_cast<std::uint8_t>(rank);
    request_.set_size(size);
    request_.block = {0, request_.flat() ? 1 : 0, request_.flat() || rank == 2 ? 1 : 0};
    request_.plain = request_.counts_items_on(0) && rank <= 2 && size.x > 0 && size.y > 0;
  }

  work constrained() const {
    work next = *this;
    next.request_.plain = false;
    return next;
  }

  work pinned(int axis, std::int64_t threads) const {
    work next = constrained();
    next.request_.pin_block(axis, threads);
    return next;
  }

  work aware_of_its_block() const {
    work next = constrained();
    next.request_.expect(request_.kind != detail::work_kind::split,
                         "shared memory that grows with the block means that its threads work "
                         "together, so it cannot be split(). Use cover(), blocks() or exact().");
    return next;
  }

  work add_shared(std::int64_t detail::launch_request::* total, std::int64_t bytes,
                  const char* negative) const {
    work next = constrained();
    next.request_.expect(bytes >= 0, negative, bytes);
    if (bytes > 0) next.request_.*total = detail::saturating_add(request_.*total, bytes);
    return next;
  }

  detail::launch_request request_;
};

namespace detail {

struct work_access {
  static work make(work_kind kind, int rank, const extents& size) { return {kind, rank, size}; }
  static work split(const extents& grid, const extents& block, axes along) {
    work made(work_kind::split, 3, grid);
    launch_request& request = made.request_;
    for (int axis = 0; axis < 3; ++axis) {
      request.expect(block[axis] > 0 && block[axis] <= INT32_MAX,
                     "split() is given a block with a size of %.", block[axis]);
    }
    request.original = narrow(block);
    request.split_axes = along;
    request.block = {along.has(0) ? 0 : block.x, along.has(1) ? 0 : block.y,
                     along.has(2) ? 0 : block.z};
    request.plain = request.mistake == nullptr && !request.empty() && along.has(0) &&
                    !along.has(1) && !along.has(2) && block.y == 1 && block.z == 1;
    return made;
  }

  static const launch_request& read(const work& from) { return from.request_; }
  static work with_modes(work from, const launch_modes& modes) {
    if (modes.has_cluster()) from = from.cluster(modes.cluster.x, modes.cluster.y, modes.cluster.z);
    if (modes.cooperative) from = from.cooperative();
    if (modes.attribute_count != 0) from = from.attributes(modes.attributes, modes.attribute_count);
    return modes.programmatic_dependency ? from.programmatic_dependency() : from;
  }
};

inline const launch_request& request_of(const work& from) { return work_access::read(from); }

}  // namespace detail

/// The kernel needs a thread per item and checks its bounds. The grid always covers every item.
LAUNCHFIT_NODISCARD inline work cover(std::int64_t x) {
  return detail::work_access::make(detail::work_kind::cover, 1, x);
}
/// The same in 2-D.
LAUNCHFIT_NODISCARD inline work cover(std::int64_t x, std::int64_t y) {
  return detail::work_access::make(detail::work_kind::cover, 2, {x, y});
}
/// The same in 3-D.
LAUNCHFIT_NODISCARD inline work cover(std::int64_t x, std::int64_t y, std::int64_t z) {
  return detail::work_access::make(detail::work_kind::cover, 3, {x, y, z});
}

/// The kernel is right with any grid, as a grid-stride loop on every axis is.
LAUNCHFIT_NODISCARD inline work strided(std::int64_t x) {
  return detail::work_access::make(detail::work_kind::strided, 1, x);
}
/// The same in 2-D.
LAUNCHFIT_NODISCARD inline work strided(std::int64_t x, std::int64_t y) {
  return detail::work_access::make(detail::work_kind::strided, 2, {x, y});
}
/// The same in 3-D.
LAUNCHFIT_NODISCARD inline work strided(std::int64_t x, std::int64_t y, std::int64_t z) {
  return detail::work_access::make(detail::work_kind::strided, 3, {x, y, z});
}

/// The kernel needs exactly this grid, such as a block per row, and takes any 1-D block.
LAUNCHFIT_NODISCARD inline work blocks(std::int64_t x) {
  return detail::work_access::make(detail::work_kind::blocks, 1, x);
}
/// The same for a 2-D or 3-D grid.
LAUNCHFIT_NODISCARD inline work blocks(std::int64_t x, std::int64_t y, std::int64_t z = 1) {
  return detail::work_access::make(detail::work_kind::blocks, 3, {x, y, z});
}
/// The same, from a `dim3`.
template <class Dims, class = decltype(Dims::z)>
LAUNCHFIT_NODISCARD work blocks(const Dims& grid) {
  return blocks(grid.x, grid.y, grid.z);
}

/// The launch `<<<grid, block>>>` where that fits, and otherwise its very threads in blocks that
/// are smaller along those axes. The kernel must see its place there only as `blockIdx * blockDim +
/// threadIdx`, and the total only as `blockDim * gridDim`. Each warp keeps its threads. A kernel
/// with static shared memory is refused.
LAUNCHFIT_NODISCARD inline work split(const extents& grid, const extents& block,
                                      axes along = axis::x) {
  return detail::work_access::split(grid, block, along);
}

/// The kernel assumes this grid and block. The library validates them and opts in to shared memory.
LAUNCHFIT_NODISCARD inline work exact(const extents& grid, const extents& block) {
  return detail::work_access::make(detail::work_kind::exact, 3, grid).block(block);
}

LAUNCHFIT_END_NAMESPACE
