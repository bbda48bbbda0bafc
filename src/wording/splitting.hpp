// Why a kernel can or cannot be split, in words.
#pragma once

#include "src/remedy/split_verdict.hpp"

namespace cli::wording {

/// Completes "The kernel ...". Empty if there is no obstacle.
std::string of(const split_obstacle& obstacle);

/// Completes "It could not be examined: ...".
std::string why_unexamined(const split_obstacle& obstacle);

/// The answer to "can it be split?"
std::string of(const split_verdict& verdict);

}  // namespace cli::wording
