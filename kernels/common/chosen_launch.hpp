// Separates choosing a kernel from launching it, so that the choice can be tested and shown.
#pragma once

#include <cstring>
#include <launchfit/launchfit.hpp>
#include <type_traits>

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

  status submit(cudaStream_t stream) {
    void* arguments[] = {job_};
    return try_launch(variant_.kernel, variant_.what, stream, arguments);
  }

 private:
  kernel_variant<const void*> variant_;
  alignas(8) char job_[320] = {};
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
