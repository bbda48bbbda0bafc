// What the driver's handles stand for. A handle is forgotten whenever the driver may reuse it, so
// that no kernel inherits another's verdict.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "src/preload/code_image.hpp"
#include "src/preload/decision.hpp"
#include "src/preload/only.hpp"

namespace preload {

/// Where a kernel came from.
struct kernel_origin {
  std::string symbol;
  std::shared_ptr<code_image> image;
  /// Before CUDA 12 the runtime loads modules out of sight, but names each kernel with a string
  /// that lies in the same file as its code.
  std::shared_ptr<place_in_file> name_place;
};

struct recorded_site {
  off_t offset = 0;  ///< Of its totals in the trace, or 0 if it has none there.
  protocol::site_totals totals;
};

struct kernel {
  kernel_origin origin;
  bool is_library_kernel = false;

  std::atomic<bool> was_reported_rescued{false};
  std::atomic<bool> was_reported_failed{false};

  std::mutex mutex;  ///< For the rest.
  std::map<int, kernel_facts> by_device;
  std::map<std::vector<std::uintptr_t>, recorded_site> sites;

  /// The program or library that holds it, or nothing.
  std::string file() const;
};

/// For a CUmodule or a CUlibrary.
void note_module(handle module, std::shared_ptr<code_image> image, bool is_library);
void note_module_of_library(handle module, handle library);
void note_kernel(handle function, handle module, const char* name, bool is_library_kernel);
void note_function_of_kernel(handle function, handle library_kernel);

void forget_module(handle module);
void forget_context(handle context);
void forget_device(int device);

// Before and after a dlclose. A module may outlast the library that it was loaded from.
void copy_images_in(void* library) noexcept;
void forget_unloaded_files() noexcept;

/// One that was never named is known by what the driver can say.
std::shared_ptr<kernel> find_kernel(handle function);

/// Blocks up to a size that are known to fit. A launch reads one word of this, and takes no lock.
class known_fits {
 public:
  static bool has(handle function, std::uint64_t threads) {
    const std::uint64_t entry = slot(function).load(std::memory_order_relaxed);
    return entry >> size_bits == reinterpret_cast<std::uintptr_t>(function) &&
           threads <= entry % (1U << size_bits);
  }

  static void set(handle function, int max_threads) {
    slot(function).store(reinterpret_cast<std::uintptr_t>(function) << size_bits |
                             static_cast<unsigned>(std::min(max_threads, 1024)),
                         std::memory_order_relaxed);
  }

 private:
  static constexpr unsigned size_bits = 11;
  static inline std::atomic<std::uint64_t> slots_[1 << 13] = {};

  static std::atomic<std::uint64_t>& slot(handle function) {
    return slots_[reinterpret_cast<std::uintptr_t>(function) * 0x9E3779B97F4A7C15 >> 51U];
  }
};

}  // namespace preload
