// Turns the planner's decisions into plans, and defines planning from limits alone.
#pragma once

#include <launchfit/model/plan.hpp>
#include <launchfit/planner/choose.hpp>
#include <launchfit/planner/refusal.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

inline launch_plan make_plan(const kernel_fit& fit, const launch_request& request,
                             const decision& shape, plan_owner owner = {}) {
  return {shape.grid,
          shape.block,
          static_cast<std::size_t>(shape.shared_bytes),
          shape.blocks_per_sm,
          modes_of(fit, request),
          kernel_name(fit, request),
          fit.kernel,
          fit.gpu,
          owner};
}

inline result<int> largest_block(const kernel_fit& fit) {
  const work one_block = blocks(1);
  const launch_request& request = request_of(one_block);
  const bool is_required = fit.kernel.required_block.x != 0;
  if (fit.max_threads > 0 && !is_required && fit.has_room_for_stack()) return fit.max_threads;

  // Launch modes have no bearing on it.
  decision shape;
  shape.refused = check_request(fit, request);
  if (!shape.refused) {
    shape = complete_block(fit, request,
                           is_required ? extents(fit.kernel.required_block)
                                       : extents(smaller(warp_size, fit.kernel.max_threads)));
  }
  if (shape.refused) return refusal(fit, request, shape);
  return static_cast<int>(shape.block.count());
}

inline result<kernel_fit> checked_fit(const device_limits& gpu, const kernel_resources& kernel) {
  status valid = validate(gpu);
  if (valid.ok()) valid = validate(kernel);
  if (!valid.ok()) return valid;
  return modelled_fit(gpu, kernel);
}

}  // namespace detail

#ifdef LAUNCHFIT_DEFINE_API
LAUNCHFIT_BEGIN_FORM

LAUNCHFIT_API result<launch_plan> try_plan(const device_limits& gpu, const kernel_resources& kernel,
                                           const work& what) {
  const result<detail::kernel_fit> fit = detail::checked_fit(gpu, kernel);
  if (!fit.ok()) return status(fit);
  const detail::launch_request& request = detail::request_of(what);
  const detail::decision shape = detail::choose_shape(*fit, request);
  if (shape.refused) return detail::refusal(*fit, request, shape);
  return detail::make_plan(*fit, request, shape);
}

LAUNCHFIT_API result<int> try_max_block(const device_limits& gpu, const kernel_resources& kernel) {
  const result<detail::kernel_fit> fit = detail::checked_fit(gpu, kernel);
  if (!fit.ok()) return status(fit);
  return detail::largest_block(*fit);
}

LAUNCHFIT_END_FORM
#endif

LAUNCHFIT_END_NAMESPACE
