// The functions through which every call reaches the runtime. None is a template, so that with
// LAUNCHFIT_COMPILED a file that launches needs only these declarations. submit.hpp defines them.
//
// No stream here is null: see `explicit_stream`.
#pragma once

#include <cstdio>
#include <launchfit/model/launch_plan.hpp>
#include <launchfit/model/work.hpp>
#include <launchfit/runtime/any_kernel.hpp>
#include <launchfit/runtime/arguments.hpp>
#include <launchfit/runtime/variant_list.hpp>

LAUNCHFIT_BEGIN_NAMESPACE

/// A launch's second argument: a `work`, or a `launch_plan` to run exactly. It only refers to it.
class work_or_plan {
 public:
  work_or_plan(const work& what) : work_(&what) {}
  work_or_plan(const launch_plan& plan) : plan_(&plan) {}

  template <class Other>
  work_or_plan(const Other& /*other*/) {
    static_assert(sizeof(Other) == 0,
                  "launchfit: the second argument is a work, such as cover(n), or a launch_plan");
  }

  /// One of these is null.
  const work* as_work() const { return work_; }
  const launch_plan* as_plan() const { return plan_; }

 private:
  const work* work_ = nullptr;
  const launch_plan* plan_ = nullptr;
};

namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

status submit(any_kernel kernel, work_or_plan shape, cudaStream_t stream,
              const launch_arguments& arguments);

/// As `submit`, but a failure is printed, and left to cudaGetLastError.
void submit_as_cuda_would(const void* kernel, const work& what, cudaStream_t stream,
                          const launch_arguments& arguments);

/// Prints a failure, and makes sure that some error is pending.
inline void print_and_leave_pending(const status& failure) {
  (void)std::fprintf(stderr, "%s\n", failure.message().c_str());
  // CUDA has no call that sets the error, so this makes one that it rejects.
  if (cudaPeekAtLastError() == cudaSuccess)
    (void)cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, 0);
}

/// Sets `failure` if there is no plan.
launch_plan plan_launch(any_kernel kernel, const work& what, cudaStream_t stream, status& failure);

/// The place of the first variant that fits, with its plan; or -1, with `failure` set.
int choose_variant(const variant_list& variants, cudaStream_t stream, launch_plan& plan,
                   status& failure);

result<int> largest_block_of(any_kernel kernel);
result<kernel_resources> resources_of(any_kernel kernel);

/// Of the GPU with that index, or of the current one if it is null.
result<const device_limits*> limits_of(const int* index);

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
