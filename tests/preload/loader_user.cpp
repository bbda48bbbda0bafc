// A program that is not linked to the driver, and uses the loader in one of three ways:
//
//   deep PLUGIN CUBIN: launches from a plugin that was opened with RTLD_DEEPBIND
//   race PLUGIN: threads make their first calls while the plugin's constructor makes its own
//   probe NAME: says whether the process has the function, and whether the driver has
#include <dlfcn.h>

#include <cstdio>
#include <string>
#include <thread>
#include <vector>

#include "src/preload/cuda.hpp"

namespace {

int race(const char* plugin) {
  void* const launch = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuLaunchKernel");
  std::vector<std::thread> threads(4);
  for (std::thread& each : threads) {
    each = std::thread([=] {
      reinterpret_cast<preload::launch_function*>(launch)(nullptr, 1, 1, 1, 32, 1, 1, 0, nullptr,
                                                          nullptr, nullptr);
    });
  }
  const bool is_open = dlopen(plugin, RTLD_NOW) != nullptr;
  for (std::thread& each : threads) each.join();
  return is_open ? 0 : 1;
}

void probe(const char* name) {
  const auto say = [&](void* library) {
    std::puts(dlsym(library, name) != nullptr ? "yes" : "no");
  };
  say(RTLD_DEFAULT);
  say(dlopen("libcuda.so.1", RTLD_NOW | RTLD_GLOBAL));
  say(RTLD_DEFAULT);
}

}  // namespace

int main(int, char** argv) {
  const std::string way = argv[1];
  if (way == "race") return race(argv[2]);
  if (way == "deep") {
    void* const plugin = dlopen(argv[2], RTLD_NOW | RTLD_DEEPBIND);
    return reinterpret_cast<int (*)(const char*, unsigned)>(dlsym(plugin, "launch_from_plugin"))(
        argv[3], 1024U);
  }
  probe(argv[2]);
  return 0;
}
