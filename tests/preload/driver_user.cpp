// Uses the driver as its arguments say, in order, and prints each error. Its own file holds
// kernels.cu.
//
//   load FILE, load-file FILE, load-library FILE, load-ptx FILE, load-unseen, unload, reset
//   open LIBRARY, which an old runtime would load unseen, close, move FILE FILE
//   capture, node-grid X, replay, timed LAUNCH
//   kernel NAME, shared BYTES, opt-in BYTES, grid X Y, buffer BYTES, ask dlsym, ask address
//   launch X Y, per-thread X Y, cooperative X Y, configured X Y, clustered X Y: 4 blocks of X by Y
#include <dlfcn.h>
#include <link.h>

#include <chrono>
#include <cstdio>
#include <cstring>
#include <string>

#include "src/preload/cuda.hpp"
#include "support/temporary_file.hpp"

using preload::handle;

namespace {

/// The arguments must have the very types that it takes.
template <class... Arguments>
int call(void* function, Arguments... arguments) {
  if (function == nullptr) return preload::CUDA_ERROR_NOT_FOUND;
  return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

constexpr int per_thread = preload::CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;

/// The name as it stands among the constants of a library.
const char* string_in(void* library, const std::string& name) {
  struct search {
    link_map* library;
    const std::string& name;
    const void* found;
  } wanted{nullptr, name, nullptr};
  dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&wanted.library));
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* data) {
        search& state = *static_cast<search*>(data);
        for (int i = 0; i < object->dlpi_phnum && state.found == nullptr; ++i) {
          const ElfW(Phdr) & segment = object->dlpi_phdr[i];
          if (object->dlpi_addr != state.library->l_addr || segment.p_type != PT_LOAD) continue;
          // NOLINTNEXTLINE(performance-no-int-to-ptr)
          state.found = memmem(reinterpret_cast<const void*>(object->dlpi_addr + segment.p_vaddr),
                               segment.p_filesz, state.name.c_str(), state.name.size() + 1);
        }
        return 0;
      },
      &wanted);
  return static_cast<const char*>(wanted.found);
}

class user {
 public:
  explicit user(char** words) : words_(words) {}

  void run() {
    while (*words_ != nullptr) {
      const int result = step(next());
      if (result != 0) std::printf("error %d\n", result);
    }
  }

 private:
  std::string next() { return *words_++; }

  /// As a linked program does, or an old runtime, or a new one.
  void* find(const std::string& name, std::uint64_t flags = 0) const {
    const std::string symbol = name + (flags == per_thread ? "_ptsz" : "");
    if (ask_.empty())
      return symbol == "cuLaunchKernel" ? reinterpret_cast<void*>(preload::cuLaunchKernel)
                                        : dlsym(RTLD_DEFAULT, symbol.c_str());
    void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (ask_ == "dlsym") return dlsym(driver, symbol.c_str());
    void* found = nullptr;
    call(dlsym(driver, "cuGetProcAddress_v2"), name.c_str(), &found, 12000, flags, handle());
    return found;
  }

  int load(const std::string& how) {
    is_library_ = how == "load-library";
    is_unseen_ = how == "load-unseen";
    if (is_unseen_) return 0;
    const std::string path = next();
    if (how == "load-file") return call(find("cuModuleLoad"), &module_, path.c_str());
    std::string image = support::contents_of(path);
    if (how == "load-ptx") {
      int fallback_strategy = preload::CU_JIT_FALLBACK_STRATEGY;
      void* prefer_ptx = nullptr;
      return call(find("cuModuleLoadDataEx"), &module_, image.c_str(), 1U, &fallback_strategy,
                  &prefer_ptx);
    }
    const int result = is_library_ ? call(find("cuLibraryLoadData"), &module_, image.c_str(),
                                          handle(), handle(), 0U, handle(), handle(), 0U)
                                   : call(find("cuModuleLoadData"), &module_, image.c_str());
    image.assign(image.size(), 'x');  // The driver has its own copy.
    return result;
  }

  int launch(const std::string& how) {
    const auto x = static_cast<unsigned>(std::stoi(next()));
    const auto y = static_cast<unsigned>(std::stoi(next()));
    auto* argument = static_cast<void*>(&module_);  // Each kernel takes one pointer.
    const std::uintptr_t extra[] = {
        preload::CU_LAUNCH_PARAM_BUFFER_POINTER, reinterpret_cast<std::uintptr_t>(argument),
        preload::CU_LAUNCH_PARAM_BUFFER_SIZE, reinterpret_cast<std::uintptr_t>(&buffer_bytes_), 0};
    if (how == "configured" || how == "clustered") {
      const preload::launch_attribute cluster{
          preload::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, 0, {how == "clustered" ? 2U : 1U, 1, 1}};
      const preload::launch_config config{{4, 1, 1}, {x, y, 1}, shared_bytes_,
                                          nullptr,   &cluster,  1};
      return call(find("cuLaunchKernelEx"), &config, function_, &argument, handle());
    }
    void* const function =
        find(how == "cooperative" ? "cuLaunchCooperativeKernel" : "cuLaunchKernel",
             how == "per-thread" ? per_thread : 0);
    return call(function, function_, grid_.x, grid_.y, 1U, x, y, 1U, shared_bytes_, handle(),
                buffer_bytes_ == 0 ? &argument : nullptr, buffer_bytes_ == 0 ? nullptr : +extra);
  }

  int time_launch() {
    const auto start = std::chrono::steady_clock::now();
    const int result = launch(next());
    const std::chrono::duration<double, std::milli> taken =
        std::chrono::steady_clock::now() - start;
    std::printf("%.3f ms\n", taken.count());
    return result;
  }

  int set_node_grid(unsigned x) const {
    preload::kernel_node node{};
    call(find("cuGraphKernelNodeGetParams"), handle(), &node);
    std::printf("node: %u blocks of %u, %u bytes\n", node.grid.x, node.block.x, node.shared_bytes);
    node.grid.x = x;
    return call(find("cuGraphKernelNodeSetParams"), handle(), &node);
  }

  int step(const std::string& word) {
    if (word == "open") {
      plugin_ = dlopen(next().c_str(), RTLD_LAZY);
      return plugin_ != nullptr ? 0 : std::puts(dlerror());
    }
    if (word == "timed") return time_launch();
    if (word == "close") return dlclose(plugin_);
    if (word == "move") {
      const std::string from = next();
      return std::rename(from.c_str(), next().c_str());
    }
    if (word == "capture") return call(find("cuStreamBeginCapture"), handle());
    if (word == "node-grid") return set_node_grid(static_cast<unsigned>(std::stoi(next())));
    if (word == "replay") return call(find("cuGraphLaunch"), handle(), handle());
    if (word.rfind("load", 0) == 0) return load(word);
    if (word == "unload") return call(find("cuModuleUnload"), module_);
    if (word == "reset") return call(find("cuDevicePrimaryCtxReset"), 0);
    if (word == "kernel") {
      // An old runtime names a kernel with a string of the file that holds it.
      const std::string name = next();
      const char* given = is_unseen_ && name == "scale" ? "scale" : name.c_str();
      if (plugin_ != nullptr) given = string_in(plugin_, name);
      return call(find(is_library_ ? "cuLibraryGetKernel" : "cuModuleGetFunction"), &function_,
                  module_, given);
    }
    if (word == "opt-in") {
      return call(find("cuFuncSetAttribute"), function_,
                  int{preload::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES}, std::stoi(next()));
    }
    if (word == "grid") {
      grid_.x = static_cast<unsigned>(std::stoi(next()));
      grid_.y = static_cast<unsigned>(std::stoi(next()));
    } else if (word == "buffer") {
      buffer_bytes_ = std::stoul(next());
    } else if (word == "shared") {
      shared_bytes_ = static_cast<unsigned>(std::stoi(next()));
    } else if (word == "ask") {
      ask_ = next();
    } else {
      return launch(word);
    }
    return 0;
  }

  char** words_;
  std::string ask_;
  void* plugin_ = nullptr;
  handle module_ = nullptr;
  handle function_ = nullptr;
  bool is_library_ = false;
  bool is_unseen_ = false;
  unsigned shared_bytes_ = 0;
  launchfit::dims grid_{4};
  std::size_t buffer_bytes_ = 0;
};

}  // namespace

int main(int, char** argv) {
  user(argv + 1).run();
  return 0;
}
