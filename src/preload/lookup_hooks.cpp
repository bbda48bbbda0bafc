// The CUDA runtime does not link to the driver. It asks dlsym for each function, and since
// CUDA 11.3 cuGetProcAddress. Where either would give one that we stand in for, it gives ours.
#include <dlfcn.h>

#include "src/preload/cuda.hpp"
#include "src/preload/deep_binding.hpp"
#include "src/preload/registry.hpp"
#include "src/preload/stand_ins.hpp"

namespace preload {
namespace {

std::atomic<bool> has_deep_binding;

cuda_result with_stand_in(cuda_result result, void** function) {
  if (result == CUDA_SUCCESS) *function = stand_in_for(*function);
  return result;
}

/// Null if the driver lacks it, or is not loaded. A program that only looks must not bring it in.
[[gnu::noinline]] void* in_loaded_driver(const char* name) {
  void* const driver = real_dlopen()(driver_name, RTLD_LAZY | RTLD_NOLOAD);
  return driver != nullptr ? real_dlsym()(driver, name) : nullptr;
}

/// As if this library were not there. It is not the last call, so RTLD_NEXT counts from here.
[[gnu::noinline]] void* find_beyond(const char* name) {
  void* const volatile found = real_dlsym()(RTLD_NEXT, name);
  return found;
}

[[gnu::noinline]] void* find_in_library(void* library, const char* name, void* ours) {
  void* const real = in_loaded_driver(name);
  void* const found = real_dlsym()(library, name);
  if (found == ours && real == nullptr) return find_beyond(name);
  return found != nullptr && found == real ? ours : found;
}

}  // namespace

cuda_result cuGetProcAddress(const char* name, void** function, int version, std::uint64_t flags) {
  return with_stand_in(CALL_DRIVER(cuGetProcAddress, name, function, version, flags), function);
}

cuda_result cuGetProcAddress_v2(const char* name, void** function, int version, std::uint64_t flags,
                                void* status) {
  return with_stand_in(CALL_DRIVER(cuGetProcAddress_v2, name, function, version, flags, status),
                       function);
}

}  // namespace preload

// In dlsym and dlopen the last call must be a jump, since RTLD_NEXT, RTLD_DEFAULT and the search
// path go by the return address. The build always optimises this file, and a test holds it to that.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved.
extern "C" {

[[gnu::visibility("default")]] void* dlsym(void* library, const char* name) noexcept {
  const bool is_handle = library != RTLD_NEXT && library != RTLD_DEFAULT;
  // The program is about to call into the library.
  if (is_handle && preload::has_deep_binding) preload::bind_to_stand_ins(library);
  if (void* const ours = preload::stand_in_named(name)) {
    if (is_handle) return preload::find_in_library(library, name, ours);
    if (preload::in_loaded_driver(name) == nullptr) return preload::find_beyond(name);
  }
  return preload::real_dlsym()(library, name);
}

[[gnu::visibility("default")]] void* dlopen(const char* name, int flags) noexcept {
  if ((flags & RTLD_DEEPBIND) != 0) preload::has_deep_binding = true;
  return preload::real_dlopen()(name, flags);
}

[[gnu::visibility("default")]] int dlclose(void* library) noexcept {
  preload::copy_images_in(library);
  const int result = preload::real_dlclose()(library);
  preload::forget_unloaded_files();
  return result;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
