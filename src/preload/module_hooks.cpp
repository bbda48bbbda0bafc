// Watches code come and go, to know which code each kernel's handle stands for.
#include <iterator>

#include "src/preload/cuda.hpp"
#include "src/preload/registry.hpp"
#include "src/preload/session.hpp"

namespace preload {
namespace {

/// Takes a note if the driver succeeded. Without it, the kernel is merely not split.
template <class Note>
cuda_result noting(cuda_result result, Note note) noexcept {
  try {
    if (result == CUDA_SUCCESS && page() != nullptr) note();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }
  return result;
}

/// The driver's options for compiling, as a call gave them.
struct jit_options {
  unsigned count = 0;
  const void* names = nullptr;
  void* const* values = nullptr;

  bool prefer_ptx() const {
    for (unsigned i = 0; i < count; ++i) {
      if (static_cast<const int*>(names)[i] == CU_JIT_FALLBACK_STRATEGY &&
          static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(values[i])) == CU_PREFER_PTX)
        return true;
    }
    return environment_forces_ptx();
  }
};

cuda_result loaded(cuda_result result, const handle* module, const void* image, bool is_library,
                   const jit_options& options = {}) {
  return noting(result, [&] {
    note_module(*module, std::make_shared<code_image>(image, options.prefer_ptx()), is_library);
  });
}

/// It is read now, since it may be a temporary file.
cuda_result loaded_file(cuda_result result, const handle* module, const char* path, bool is_library,
                        const jit_options& options = {}) {
  return noting(result, [&] {
    std::ifstream file(path, std::ios::binary);
    std::string bytes(std::istreambuf_iterator<char>(file), {});
    note_module(*module, std::make_shared<code_image>(std::move(bytes), options.prefer_ptx()),
                is_library);
  });
}

cuda_result released(cuda_result result, int device) {
  return noting(result, [&] {
    unsigned flags = 0;
    int is_active = 0;
    CALL_DRIVER(cuDevicePrimaryCtxGetState, device, &flags, &is_active);
    if (is_active == 0) forget_device(device);
  });
}

}  // namespace

cuda_result cuModuleLoad(handle* module, const char* path) {
  return loaded_file(CALL_DRIVER(cuModuleLoad, module, path), module, path, false);
}

cuda_result cuModuleLoadData(handle* module, const void* image) {
  return loaded(CALL_DRIVER(cuModuleLoadData, module, image), module, image, false);
}

cuda_result cuModuleLoadFatBinary(handle* module, const void* image) {
  return loaded(CALL_DRIVER(cuModuleLoadFatBinary, module, image), module, image, false);
}

cuda_result cuModuleLoadDataEx(handle* module, const void* image, unsigned count, void* options,
                               void** values) {
  return loaded(CALL_DRIVER(cuModuleLoadDataEx, module, image, count, options, values), module,
                image, false, {count, options, values});
}

cuda_result cuLibraryLoadData(handle* library, const void* image, void* options, void** values,
                              unsigned count, void* library_options, void** library_values,
                              unsigned library_count) {
  const cuda_result result = CALL_DRIVER(cuLibraryLoadData, library, image, options, values, count,
                                         library_options, library_values, library_count);
  return loaded(result, library, image, true, {count, options, values});
}

cuda_result cuLibraryLoadFromFile(handle* library, const char* path, void* options, void** values,
                                  unsigned count, void* library_options, void** library_values,
                                  unsigned library_count) {
  const cuda_result result = CALL_DRIVER(cuLibraryLoadFromFile, library, path, options, values,
                                         count, library_options, library_values, library_count);
  return loaded_file(result, library, path, true, {count, options, values});
}

cuda_result cuLibraryGetModule(handle* module, handle library) {
  return noting(CALL_DRIVER(cuLibraryGetModule, module, library),
                [&] { note_module_of_library(*module, library); });
}

cuda_result cuModuleGetFunction(handle* function, handle module, const char* name) {
  return noting(CALL_DRIVER(cuModuleGetFunction, function, module, name),
                [&] { note_kernel(*function, module, name, false); });
}

cuda_result cuLibraryGetKernel(handle* kernel, handle library, const char* name) {
  return noting(CALL_DRIVER(cuLibraryGetKernel, kernel, library, name),
                [&] { note_kernel(*kernel, library, name, true); });
}

cuda_result cuKernelGetFunction(handle* function, handle kernel) {
  return noting(CALL_DRIVER(cuKernelGetFunction, function, kernel),
                [&] { note_function_of_kernel(*function, kernel); });
}

// These forget first, since another thread may be given the same handle at once.

cuda_result cuModuleUnload(handle module) {
  forget_module(module);
  return CALL_DRIVER(cuModuleUnload, module);
}

cuda_result cuLibraryUnload(handle library) {
  forget_module(library);
  return CALL_DRIVER(cuLibraryUnload, library);
}

cuda_result cuCtxDestroy_v2(handle context) {
  forget_context(context);
  return CALL_DRIVER(cuCtxDestroy_v2, context);
}

cuda_result cuDevicePrimaryCtxReset(int device) {
  forget_device(device);
  return CALL_DRIVER(cuDevicePrimaryCtxReset, device);
}

cuda_result cuDevicePrimaryCtxReset_v2(int device) {
  forget_device(device);
  return CALL_DRIVER(cuDevicePrimaryCtxReset_v2, device);
}

cuda_result cuDevicePrimaryCtxRelease(int device) {
  return released(CALL_DRIVER(cuDevicePrimaryCtxRelease, device), device);
}

cuda_result cuDevicePrimaryCtxRelease_v2(int device) {
  return released(CALL_DRIVER(cuDevicePrimaryCtxRelease_v2, device), device);
}

}  // namespace preload
