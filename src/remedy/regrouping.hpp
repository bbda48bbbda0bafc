// The same threads, with the same indices in the grid, in other blocks than a plain split gives:
// taller ones for a grid that is too long, or ones whose warps hold other threads.
#pragma once

#include <optional>

#include "src/remedy/launch_shape.hpp"
#include "src/remedy/split_verdict.hpp"

namespace cli {

/// Nothing unless such blocks tile the launch's threads, in a legal grid.
std::optional<launchfit::dims> regrouped_grid(const launch_shape& asked, launchfit::dims block);

/// The share of its warps' lanes that a block fills.
double lanes_filled_by(launchfit::dims block);

/// The best of those that the proof allows, with at most `max_threads`.
std::optional<launchfit::dims> regrouped_block(const launch_shape& asked,
                                               const split_verdict& proof,
                                               std::int64_t max_threads);

}  // namespace cli
