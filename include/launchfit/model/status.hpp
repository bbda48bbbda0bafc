// How launchfit reports: `status` and `result` from the try_ forms, `error` from the others.
#pragma once

#include <launchfit/model/config.hpp>
#include <stdexcept>
#include <string>
#include <utility>

LAUNCHFIT_BEGIN_NAMESPACE

/// Why a call failed. New reasons are added at the end.
enum class reason {
  none,
  invalid_work,      ///< A negative extent, or modifiers that contradict each other.
  invalid_argument,  ///< A value that its parameter cannot take.
  unknown_profile,   ///< No built-in profile has that name.
  block_size,        ///< The block exceeds the GPU's limit on threads, in all or on one axis.
  launch_bounds,     ///< The block exceeds the kernel's __launch_bounds__.
  registers,         ///< The block needs more registers than the GPU gives one block.
  shared_memory,     ///< The block needs more shared memory than the GPU gives one block.
  grid_size,         ///< The work needs more blocks on an axis than a grid may have.
  index_overflow,    ///< An int index could wrap, and the work is not wide_index().
  architecture,      ///< The GPU or the loaded code is older than requires_sm() asks.
  no_variant,        ///< None of first_fit's variants fits.
  foreign_plan,      ///< The plan was made for another kernel or GPU.
  no_device,         ///< There is no such GPU, or no usable driver.
  no_kernel_code,    ///< The program holds no code for this kernel that this GPU can run.
  earlier_fault,     ///< Earlier work on the GPU faulted, and every CUDA call now fails.
  cuda_failure,      ///< Any other error from the CUDA runtime.
  launch_mode,       ///< The GPU or the toolkit lacks a launch mode.
  cluster_size,  ///< The cluster is too large, is not the kernel's, or does not divide the grid.
  not_resident,  ///< A cooperative grid has more blocks than are resident at once.
  unreachable_pointer,  ///< LAUNCHFIT_CHECK: the GPU cannot reach what an argument points to.
  earlier_error,        ///< LAUNCHFIT_CHECK: an error was pending in cudaGetLastError.
  kernel_fault,         ///< LAUNCHFIT_CHECK: this launch faulted.
  wrong_work,           ///< verify: the kernel is not right in every shape that its work permits.
  tuning_file,          ///< tune: there is no tuning file, or it cannot be written.
  required_block,       ///< The kernel was compiled for one block, and the work rules that out.
  stack,                ///< A thread's stack is too large, or all of them do not fit in memory.
};

/// The enumerator's name, such as "registers".
inline const char* to_string(reason code) {
  switch (code) {
    case reason::none: return "none";
    case reason::invalid_work: return "invalid_work";
    case reason::invalid_argument: return "invalid_argument";
    case reason::unknown_profile: return "unknown_profile";
    case reason::block_size: return "block_size";
    case reason::launch_bounds: return "launch_bounds";
    case reason::registers: return "registers";
    case reason::shared_memory: return "shared_memory";
    case reason::grid_size: return "grid_size";
    case reason::index_overflow: return "index_overflow";
    case reason::architecture: return "architecture";
    case reason::no_variant: return "no_variant";
    case reason::foreign_plan: return "foreign_plan";
    case reason::no_device: return "no_device";
    case reason::no_kernel_code: return "no_kernel_code";
    case reason::earlier_fault: return "earlier_fault";
    case reason::cuda_failure: return "cuda_failure";
    case reason::launch_mode: return "launch_mode";
    case reason::cluster_size: return "cluster_size";
    case reason::not_resident: return "not_resident";
    case reason::unreachable_pointer: return "unreachable_pointer";
    case reason::earlier_error: return "earlier_error";
    case reason::kernel_fault: return "kernel_fault";
    case reason::wrong_work: return "wrong_work";
    case reason::tuning_file: return "tuning_file";
    case reason::required_block: return "required_block";
    case reason::stack: return "stack";
  }
  return "unknown";
}

/// Success, or a reason with a message that gives the numbers and the fix.
class status {
 public:
  status() = default;
  status(reason code, std::string message, int cuda_error = 0)
      : code_(code), cuda_error_(cuda_error), message_(std::move(message)) {}

  bool ok() const { return code_ == reason::none; }
  explicit operator bool() const { return ok(); }
  reason code() const { return code_; }

  /// The runtime's `cudaError_t`. It is 0 for a refusal, which never reaches the driver.
  int cuda_error() const { return cuda_error_; }

  /// Empty on success.
  const std::string& message() const { return message_; }

 private:
  reason code_ = reason::none;
  int cuda_error_ = 0;
  std::string message_;
};

/// Thrown by every call that has a try_ form. `what()` is the status's message.
class error : public std::runtime_error {
 public:
  explicit error(const status& failure)
      : std::runtime_error(failure.message()),
        code_(failure.code()),
        cuda_error_(failure.cuda_error()) {}

  reason code() const { return code_; }
  int cuda_error() const { return cuda_error_; }

 private:
  reason code_;
  int cuda_error_;
};

#if LAUNCHFIT_HAS_EXCEPTIONS
namespace detail {

/// Apart, so that each launch site holds a call and not a throw.
[[noreturn]] LAUNCHFIT_COLD inline void throw_error(const status& failure) { throw error(failure); }

}  // namespace detail

/// Turns a failed status into an `error`.
inline void throw_if_failed(const status& outcome) {
  if (!outcome.ok()) detail::throw_error(outcome);
}
#endif

/// A status that carries a value when it is `ok()`, and a default-constructed one otherwise.
template <class T>
class result : public status {
 public:
  result(T value) : value_(std::move(value)) {}
  result(status failure) : status(std::move(failure)), value_() {}

  /// After a failure this is an empty value, which as a plan means "no work".
  const T& value() const& { return value_; }
  T value() && { return std::move(value_); }
  const T& operator*() const { return value_; }
  const T* operator->() const { return &value_; }

  /// Null after a failure.
  const T* value_or_null() const& { return ok() ? &value_ : nullptr; }
  const T* value_or_null() && = delete;

#if LAUNCHFIT_HAS_EXCEPTIONS
  /// Throws an `error` after a failure.
  T value_or_throw() const {
    throw_if_failed(*this);
    return value_;
  }
#endif

 private:
  T value_;
};

LAUNCHFIT_END_NAMESPACE
