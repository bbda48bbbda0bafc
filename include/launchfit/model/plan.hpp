// Planning from limits alone: no GPU, and no CUDA header.
#pragma once

#include <launchfit/model/launch_plan.hpp>
#include <launchfit/model/refusal.hpp>
#include <launchfit/model/work.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

inline launch_plan make_plan(const kernel_fit& fit, const request& work, const decision& shape,
                             plan_owner owner = {}) {
  return {shape.grid,
          shape.block,
          static_cast<std::size_t>(shape.shared_bytes),
          shape.blocks_per_sm,
          modes_of(fit, work),
          kernel_name(fit, work),
          fit.kernel,
          fit.gpu,
          owner};
}

inline result<int> largest_block(const kernel_fit& fit) {
  if (fit.max_threads > 0) return fit.max_threads;
  const request any_block{};
  return refusal(fit, any_block, decide(fit, any_block));
}

inline result<kernel_fit> checked_fit(const device_limits& gpu, const kernel_resources& kernel) {
  status valid = validate(gpu);
  if (valid.ok()) valid = validate(kernel);
  if (!valid.ok()) return valid;
  return modelled_fit(gpu, kernel);
}

}  // namespace detail

/// The shape in which a kernel with these resources would launch on `gpu`.
LAUNCHFIT_NODISCARD inline result<launch_plan> try_plan(const device_limits& gpu,
                                                        const kernel_resources& kernel,
                                                        const work& what) {
  const result<detail::kernel_fit> fit = detail::checked_fit(gpu, kernel);
  if (!fit.ok()) return status(fit);
  const detail::request& request = detail::request_of(what);
  const detail::decision shape = detail::decide(*fit, request);
  if (shape.refused) return detail::refusal(*fit, request, shape);
  return detail::make_plan(*fit, request, shape);
}

/// The largest legal block without dynamic shared memory. It is seldom the fastest.
LAUNCHFIT_NODISCARD inline result<int> try_max_block(const device_limits& gpu,
                                                     const kernel_resources& kernel) {
  const result<detail::kernel_fit> fit = detail::checked_fit(gpu, kernel);
  if (!fit.ok()) return status(fit);
  return detail::largest_block(*fit);
}

#if LAUNCHFIT_HAS_EXCEPTIONS
inline launch_plan plan(const device_limits& gpu, const kernel_resources& kernel,
                        const work& what) {
  return detail::value_or_throw(try_plan(gpu, kernel, what));
}

inline int max_block(const device_limits& gpu, const kernel_resources& kernel) {
  return detail::value_or_throw(try_max_block(gpu, kernel));
}
#endif

LAUNCHFIT_END_NAMESPACE
