#include "src/remedy/fit_verdict.hpp"

#include <algorithm>
#include <launchfit/model.hpp>
#include <launchfit/planner/plan.hpp>

namespace cli {

namespace lf = launchfit;

fit_verdict judge_fit(const lf::device_limits& gpu, const lf::kernel_resources& kernel,
                      const lf::work& work, bool are_figures_final) {
  const lf::result<lf::detail::kernel_fit> fit = lf::detail::checked_fit(gpu, kernel);
  lf::detail::decision shape;
  shape.refused = {lf::detail::obstacle::mistake};
  if (fit.ok()) shape = lf::detail::choose_shape(*fit, lf::detail::request_of(work));
  if (!shape.refused)
    return {are_figures_final ? outcome::fits : outcome::likely_fits, {}, shape.grid, shape.block};

  fit_verdict verdict{are_figures_final ? outcome::fails : outcome::likely_fails, {cause::refused}};
  verdict.why.plan =
      std::make_shared<const refused_plan>(refused_plan{shape.refused, gpu, kernel, work});
  return verdict;
}

int largest_block(const lf::device_limits& gpu, const lf::kernel_resources& kernel,
                  std::int64_t dynamic_shared_bytes) {
  const bool shared_fits = lf::blocks_per_sm(gpu, kernel, 1, dynamic_shared_bytes) > 0;
  return shared_fits ? lf::try_max_block(gpu, kernel).value() : 0;
}

int registers_under_bounds(const lf::device_limits& gpu, int registers, int threads) {
  return std::min(registers, lf::detail::max_registers_for(gpu, std::max(threads, 1)));
}

}  // namespace cli
