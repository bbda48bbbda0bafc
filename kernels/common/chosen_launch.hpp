// Separates choosing a kernel from launching it, so that the choice can be tested and shown.
#pragma once

#include <cstring>
#include <launchfit/launchfit.hpp>
#include <type_traits>
#include <utility>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// A kernel of one parameter, with its work and its argument.
class chosen_launch {
 public:
  template <class Job>
  chosen_launch(void (*kernel)(Job), const work& what, const Job& job)
      : variant_{kernel_handle(kernel).address(), what} {
    static_assert(sizeof job <= sizeof job_ && std::is_trivially_copyable<Job>::value,
                  "the job must fit in here as bytes");
    std::memcpy(job_, &job, sizeof job);
  }

  const kernel_variant<const void*>& variant() const { return variant_; }

  /// For a kernel whose order of adding follows its block, so that learning must leave it alone.
  chosen_launch& always_in_one_shape() {
    is_planned_first_ = true;
    return *this;
  }

  status submit(cudaStream_t stream) {
    void* arguments[] = {job_};
    if (!is_planned_first_) return try_launch(variant_.kernel, variant_.what, stream, arguments);
    result<launch_plan> plan = try_plan(variant_.kernel, variant_.what, stream);
    if (!plan.ok()) return {std::move(plan)};
    return try_launch(variant_.kernel, *plan, stream, arguments);
  }

 private:
  kernel_variant<const void*> variant_;
  alignas(8) char job_[320] = {};
  bool is_planned_first_ = false;
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
