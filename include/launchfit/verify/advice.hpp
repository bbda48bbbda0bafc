// What `verify` advises, from the trial that failed and how it failed.
#pragma once

#include <launchfit/verify/sandbox.hpp>
#include <launchfit/verify/trials.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_MODE

inline std::string call_of_block(dims block) {
  if (block.z > 1) return text({".block(", block.x, ", ", block.y, ", ", block.z, ")"});
  return block.y > 1 ? text({".block(", block.x, ", ", block.y, ")"})
                     : text({".block(", block.x, ")"});
}

/// Blocks that agree may all be wrong, so only with the `original` block does this name a size.
inline std::string advice_on_block(trial::kind_type tried, dims passed, const dims* original) {
  if (original == nullptr) {
    return "It depends on its block: through a baked-in size, a shared array that is too small, or "
           "a missing barrier. Only the launch that it was written for can tell which blocks are "
           "right: verify against(work, exact(grid, block)).";
  }
  const std::string pin = call_of_block(*original);
  if (tried == trial::first) {
    return text({"If it assumes its block, pin that with ", pin,
                 ". Otherwise the work does not cover what the original launch does."});
  }
  if (tried == trial::other_layout) {
    return text({"As many threads worked as ", passed,
                 ", so it assumes the block's layout: declare .block_x(), or ", pin, "."});
  }
  return text({"If a shared array is sized for ", passed.count(), " threads, declare .max_block(",
               passed.count(), "), or size it with .shared_per_thread(). Otherwise declare ", pin,
               "."});
}

/// `passed` is the last block that gave the expected result. `original` may be null.
inline std::string advice_for(const launch_request& request, trial::kind_type tried,
                              finding::kind_type found, dims passed, const dims* original) {
  if (found == finding::unsteady) tried = trial::repeat;
  switch (tried) {
    case trial::original:
      return "That is the original launch, so the kernel was wrong already, or a buffer's count "
             "is.";
    case trial::first:
      if (found == finding::different) return advice_on_block(tried, passed, original);
      return text({request.counts_items_on(0)
                       ? "It may lack a bounds check: add one, or declare exact()."
                       : "Check its bounds, and the buffers' counts.",
                   " If it was written for one block size, pin that with .block()."});
    case trial::repeat:
      return "That is the same shape twice, so it has a race, or writes memory that is not listed, "
             "or needs a wider within().";
    case trial::spare_blocks:
      return "That grid has more threads than items, so it lacks a bounds check: add one, or "
             "declare exact().";
    case trial::larger_block:
    case trial::other_layout: return advice_on_block(tried, passed, original);
    case trial::warp_multiple:
      return "It needs a power of two, as a halving reduction does: drop .any_warp_multiple().";
    case trial::smaller_split:
      return text(
          {"The same threads worked in blocks of ", passed,
           ", so it depends on its block: through shared memory, a barrier, or threadIdx or "
           "blockIdx on its own. Declare exact(), or split only the other axes."});
    case trial::small_grid: break;
  }
  return "It needs a thread per item, as a loop that advances a pointer does: declare cover(), not "
         "strided().";
}

LAUNCHFIT_END_MODE
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
