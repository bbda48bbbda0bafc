#include "src/preload/driver.hpp"

#include <dlfcn.h>

#include "src/remedy/fit_verdict.hpp"

namespace preload {
namespace {

// Asking for another would fail, and allocate its message before a sanitizer's allocator has
// started.
#ifdef __x86_64__
constexpr const char* first_glibc = "GLIBC_2.2.5";
#else
constexpr const char* first_glibc = "GLIBC_2.17";
#endif

template <class Function, class Find>
Function* remembered(Find find) noexcept {
  static std::atomic<void*> found{nullptr};
  if (found.load(std::memory_order_relaxed) == nullptr) found = find();
  return reinterpret_cast<Function*>(found.load(std::memory_order_relaxed));
}

}  // namespace

dlsym_function* real_dlsym() noexcept {
  return remembered<dlsym_function>([] { return dlvsym(RTLD_NEXT, "dlsym", first_glibc); });
}

dlopen_function* real_dlopen() noexcept {
  return remembered<dlopen_function>([] { return real_dlsym()(RTLD_NEXT, "dlopen"); });
}

dlclose_function* real_dlclose() noexcept {
  return remembered<dlclose_function>([] { return real_dlsym()(RTLD_NEXT, "dlclose"); });
}

void* driver_symbol(const char* name) {
  void* const driver = real_dlopen()(driver_name, RTLD_LAZY);
  void* const found = driver != nullptr ? real_dlsym()(driver, name) : nullptr;
  dlerror();  // The program may ask for the outcome of its own call.
  return found;
}

std::optional<int> current_device() {
  int device = 0;
  if (CALL_DRIVER(cuCtxGetDevice, &device) != CUDA_SUCCESS) return {};
  return device;
}

handle current_context() {
  handle context = nullptr;
  CALL_DRIVER(cuCtxGetCurrent, &context);
  return context;
}

bool is_capturing(handle stream) {
  int status = 0;
  return CALL_DRIVER(cuStreamIsCapturing, stream, &status) == CUDA_SUCCESS &&
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

launchfit::device_limits limits_of(int device) {
  launchfit::device_limits gpu = cuda_driver::limits_by([&](int attribute) {
    int value = 0;
    return CALL_DRIVER(cuDeviceGetAttribute, &value, attribute, device) == CUDA_SUCCESS ? value : 0;
  });
  CALL_DRIVER(cuDeviceGetName, +gpu.name, static_cast<int>(sizeof gpu.name - 1), device);
  return gpu;
}

std::string description_of(cuda_result error) {
  const char* words = nullptr;
  CALL_DRIVER(cuGetErrorString, error, &words);
  return words != nullptr ? words : launchfit::detail::text({"error ", error});
}

handle function_in_context(handle function, bool is_library_kernel) {
  handle found = nullptr;
  return is_library_kernel && CALL_DRIVER(cuKernelGetFunction, &found, function) == CUDA_SUCCESS
             ? found
             : function;
}

std::int64_t parameter_bytes_of(handle function) {
  std::int64_t end = 0;
  for (std::size_t index = 0, offset = 0, size = 0;; ++index) {
    const cuda_result result = CALL_DRIVER(cuFuncGetParamInfo, function, index, &offset, &size);
    if (result != CUDA_SUCCESS) return result == CUDA_ERROR_INVALID_VALUE ? end : -1;
    end = static_cast<std::int64_t>(offset + size);
  }
}

std::optional<kernel_figures> figures_of(handle function, bool is_library_kernel, int device,
                                         const launchfit::device_limits& gpu) {
  // What the program has set on the CUfunction counts, and the CUkernel does not show that.
  handle own = function_in_context(function, is_library_kernel);
  const auto read = [&](int attribute, int otherwise = 0) {
    int value = 0;
    const cuda_result result =
        is_library_kernel && own == function
            ? CALL_DRIVER(cuKernelGetAttribute, &value, attribute, function, device)
            : CALL_DRIVER(cuFuncGetAttribute, &value, attribute, own);
    return result == CUDA_SUCCESS ? value : otherwise;
  };
  kernel_figures found;
  found.max_threads = read(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  if (found.max_threads <= 0) return {};
  found.resources.static_shared = read(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  found.resources.stack_bytes = read(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  found.resources.registers = read(CU_FUNC_ATTRIBUTE_NUM_REGS);
  found.virtual_sm = read(CU_FUNC_ATTRIBUTE_PTX_VERSION);
  found.max_dynamic_shared = read(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, INT32_MAX);
  // Without an opt-in to give, a driver need not hold a launch to that attribute.
  if (gpu.shared_bytes_opt_in <= gpu.shared_bytes_per_block)
    found.max_dynamic_shared =
        gpu.shared_bytes_per_block - static_cast<int>(found.resources.static_shared);
  found.has_clusters = (read(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH) |
                        read(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT) |
                        read(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)) > 1;
  // Whatever the registers do not explain is the launch bounds.
  launchfit::kernel_resources registers_alone;
  registers_alone.registers = found.resources.registers;
  if (found.max_threads < cli::largest_block(gpu, registers_alone, 0))
    found.resources.max_threads = found.max_threads;
  return found;
}

}  // namespace preload
