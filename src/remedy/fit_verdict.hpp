// Does it fit? The audit, `migrate`, `plan` and `run` all ask here.
#pragma once

#include <launchfit/model/launch_plan.hpp>

#include "src/remedy/cause.hpp"

namespace cli {

/// Worst first. The two `likely` ones rest on figures that are borrowed from another build.
enum class outcome { fails, likely_fails, unknown, likely_fits, fits };

struct fit_verdict {
  outcome result = outcome::unknown;
  cause why;
  launchfit::dims grid;  ///< As planned, if it fits.
  launchfit::dims block;

  bool fails() const { return result < outcome::unknown; }
  bool fits() const { return result > outcome::unknown; }
  bool is_estimate() const {
    return result == outcome::likely_fails || result == outcome::likely_fits;
  }
};

fit_verdict judge_fit(const launchfit::device_limits& gpu,
                      const launchfit::kernel_resources& kernel, const launchfit::work& work,
                      bool are_figures_final = true);

/// 0 if the shared memory fits no block.
int largest_block(const launchfit::device_limits& gpu, const launchfit::kernel_resources& kernel,
                  std::int64_t dynamic_shared_bytes);

/// A compiler for this GPU would use no more registers than let `threads` launch.
int registers_under_bounds(const launchfit::device_limits& gpu, int registers, int threads);

}  // namespace cli
