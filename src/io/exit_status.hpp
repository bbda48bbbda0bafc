#pragma once

namespace cli {

constexpr int exit_fits = 0;
constexpr int exit_does_not_fit = 1;
constexpr int exit_bad_usage = 2;

}  // namespace cli
