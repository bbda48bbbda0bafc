// What the driver's handles stand for. A handle is forgotten whenever the driver may reuse it, so
// that no kernel inherits another's verdict.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "src/preload/code_image.hpp"
#include "src/preload/known_fits.hpp"
#include "src/preload/only.hpp"
#include "src/preload/twin.hpp"

namespace preload {

/// Where a kernel came from.
struct kernel_origin {
  std::string symbol;
  std::shared_ptr<code_image> image;
  /// Before CUDA 12 the runtime loads modules out of sight, but names each kernel with a string
  /// that lies in the same file as its code.
  std::shared_ptr<place_in_file> name_place;
  // A CUkernel's CUfunctions share these with it.
  handle library_kernel = nullptr;
  std::shared_ptr<std::atomic<int>> cache_preference = std::make_shared<std::atomic<int>>(0);
};

struct recorded_site {
  off_t offset = 0;  ///< Of its totals in the trace, or 0 if it has none there.
  protocol::site_totals totals;
};

/// How a launch was rescued, which serves the next one with its block too.
struct recipe {
  cli::remedy chosen;
  launchfit::dims asked_block;
  unsigned shared_bytes = 0;
  bool stays_whole = false;
  handle context = nullptr;
  bool is_for_long_grids = false;
  std::shared_ptr<twin> stand_in;
};

struct kernel {
  kernel_origin origin;
  bool is_library_kernel = false;
  handle module = nullptr;  ///< Of a CUfunction, where these are known.
  handle context = nullptr;

  std::atomic<unsigned> reported{0};  ///< A bit for each topic.

  std::mutex mutex;  ///< For the rest.
  std::map<int, kernel_facts> by_device;
  std::map<std::vector<std::uintptr_t>, recorded_site> sites;
  std::vector<std::shared_ptr<twin>> twins;
  std::vector<recipe> recipes;  ///< The latest few.

  /// The program or library that holds it, or nothing.
  std::string file() const;

  /// A twin is compiled in the current context, and must not take a kernel out of its own.
  bool is_in_other_context(handle of_launch, handle current) const {
    handle own = is_library_kernel ? of_launch : context;
    return own != nullptr && own != current;
  }

  std::optional<recipe> recipe_for(const launch& asked, handle current_context);
  void keep(const recipe& steps);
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

}  // namespace preload
