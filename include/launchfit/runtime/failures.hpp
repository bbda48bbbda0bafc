// Puts into words what stops a launch on a live GPU, other than the planner's refusals.
#pragma once

#include <launchfit/planner/rules.hpp>
#include <launchfit/runtime/arguments.hpp>
#include <launchfit/runtime/kernel_cache.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

/// The driver refused a shape that fits, as far as the kernel's attributes show.
LAUNCHFIT_COLD inline status rejection(const kernel_entry& entry, const launch_request& request,
                                       const decision& shape, cudaError_t code) {
  const std::string what =
      text({kernel_name(entry.fit, request), " did not launch as ",
            shape_text(shape.grid, shape.block), " on ", describe(entry.fit.gpu)});
  // The driver keeps a little of each thread's limit for itself, and starts with a stack of 1 KiB.
  const std::int64_t stack = entry.fit.kernel.stack_bytes;
  const bool is_too_deep = code == cudaErrorInvalidValue && stack > max_stack_bytes - 4096;
  if (is_too_deep || (code == cudaErrorMemoryAllocation && stack > 1024)) {
    return failure_of(
        reason::stack,
        {what, ":\nits stack is ", stack, " bytes, and ",
         is_too_deep ? "a thread may have a little under 524288."
                     : "too little memory is free for the driver to set one aside for "
                       "every thread that the GPU can hold.",
         "\nMove its large local arrays to global memory."},
        code);
  }
  if (code == cudaErrorInvalidValue && !LAUNCHFIT_HAS_GRAPHS) {
    return failure_of(reason::cuda_failure,
                      {what, ": ", describe_cuda_error(code),
                       ".\nIf its PTX has .reqntid, which this toolkit cannot report, pin that "
                       "block with .block()."},
                      code);
  }
  return launch_failure(what, code);
}

LAUNCHFIT_COLD inline status opt_in_failure(const kernel_entry& entry,
                                            const launch_request& request, std::int64_t bytes,
                                            cudaError_t code) {
  return cuda_failure(text({kernel_name(entry.fit, request), " cannot opt in to ", bytes,
                            " bytes of shared memory on ", describe(entry.fit.gpu)}),
                      code);
}

LAUNCHFIT_COLD inline status unusable_attributes(const kernel_entry& entry,
                                                 const launch_request& request,
                                                 const char* problem) {
  return failure_of(reason::invalid_work,
                    {kernel_name(entry.fit, request), " cannot launch this work: ", problem});
}

LAUNCHFIT_COLD inline status foreign_plan(const kernel_entry& entry, const launch_plan& plan) {
  const plan_owner& owner = plan.owner;
  std::string message = text({entry.name, " cannot launch with this plan:\nit was "});
  if (owner.kernel == nullptr) {
    append(message, {"not made for a kernel on a live GPU"});
  } else if (owner.kernel != entry.key.kernel || owner.device == entry.key.device) {
    append(message, {"made for another kernel, ", plan.name});
  } else {
    append(message, {"made for GPU ", owner.device, ", ", describe(plan.gpu), ", and GPU ",
                     entry.key.device, " is current"});
  }
  return failure_of(reason::foreign_plan,
                    {message, ".\nPlan this kernel while this GPU is current."});
}

LAUNCHFIT_COLD inline std::string digits_of(const given_number& number) {
  if (number.bits != 0)
    return number.roughly < 0 ? text({static_cast<std::int64_t>(number.bits)})
                              : text({number.bits});
  char digits[320];  // The largest double has 309.
  (void)std::snprintf(digits, sizeof digits, "%.0f", number.roughly);
  return digits;
}

LAUNCHFIT_COLD inline status refuse_argument(any_kernel kernel, const char* name,
                                             const lossy_argument& lossy) {
  status ignored;
  const kernel_entry* const entry = name == nullptr ? find_kernel(kernel, name, ignored) : nullptr;
  const std::string address = name_by_address(kernel.address());
  const char* const who = name != nullptr    ? name
                          : entry != nullptr ? entry->fit.name
                                             : address.c_str();
  const char* const fix =
      lossy.is_signed || !(lossy.given.roughly < 0) ? "Widen the parameter, or split the work."
      : lossy.bits == 32 ? "For a mask of all ones, write ~0u. Otherwise cast it, "
                           "or make the parameter signed."
      : lossy.bits == 64 ? "For a mask of all ones, write ~0ull. Otherwise cast it, "
                           "or make the parameter signed."
                         : "Cast it, or make the parameter signed.";
  return failure_of(
      reason::invalid_argument,
      {who, " cannot launch:\nargument ", lossy.position, " is ", digits_of(lossy.given),
       ", which its parameter, ", lossy.is_signed ? "a signed " : "an unsigned ", lossy.bits,
       "-bit integer, cannot hold.\n", fix});
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
