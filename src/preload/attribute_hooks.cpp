// Watches what the program sets on its kernels: how much shared memory fits, and what twins must
// copy.
#include "src/preload/questions.hpp"
#include "src/preload/session.hpp"

namespace preload {
namespace {

void explain_refused_opt_in(handle function, int bytes) {
  const std::shared_ptr<kernel> code = find_kernel(function);
  const int device = current_device().value_or(0);
  protocol::launch_report report{{1, 1, bytes}, limits_of(device)};
  const std::optional<kernel_figures> figures =
      figures_of(function, code->is_library_kernel, device, report.gpu);
  if (!figures || bytes + figures->resources.static_shared <= report.gpu.shared_bytes_opt_in)
    return;
  report.kernel = figures->resources;
  report.outcome = protocol::launch_report::refused_opt_in;
  report_once(report, *code, {});
}

cuda_result attribute_set(cuda_result result, handle function, int attribute, int value) noexcept
    try {
  twin::note_change_of_attributes();
  if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) return result;
  if (result == CUDA_SUCCESS) known_fits::set_shared_bytes(function, value);
  if (result == CUDA_ERROR_INVALID_VALUE && page() != nullptr)
    explain_refused_opt_in(function, value);
  return result;
} catch (const std::exception&) {
  return result;
}

/// No call reads this back, so it is noted.
cuda_result cache_preference_set(cuda_result result, handle function, int preference) noexcept try {
  if (result != CUDA_SUCCESS || page() == nullptr) return result;
  if (find_kernel(function)->origin.cache_preference->exchange(preference) != preference)
    twin::note_change_of_attributes();
  return result;
} catch (const std::exception&) {
  return result;
}

}  // namespace

cuda_result cuFuncSetAttribute(handle function, int attribute, int value) {
  return attribute_set(CALL_DRIVER(cuFuncSetAttribute, function, attribute, value), function,
                       attribute, value);
}

cuda_result cuKernelSetAttribute(int attribute, int value, handle kernel, int device) {
  return attribute_set(CALL_DRIVER(cuKernelSetAttribute, attribute, value, kernel, device), kernel,
                       attribute, value);
}

cuda_result cuFuncSetCacheConfig(handle function, int preference) {
  return cache_preference_set(CALL_DRIVER(cuFuncSetCacheConfig, function, preference), function,
                              preference);
}

cuda_result cuKernelSetCacheConfig(handle kernel, int preference, int device) {
  return cache_preference_set(CALL_DRIVER(cuKernelSetCacheConfig, kernel, preference, device),
                              kernel, preference);
}

}  // namespace preload
