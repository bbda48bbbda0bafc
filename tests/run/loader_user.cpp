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

#include "src/preload/driver.hpp"

namespace {

using preload::handle;

int race(const char* plugin) {
  void* const launch = dlsym(dlopen(preload::driver_name, RTLD_NOW), "cuLaunchKernel");
  std::vector<std::thread> threads(4);
  for (std::thread& each : threads) {
    each = std::thread([=] {
      preload::call(launch, handle(), 1U, 1U, 1U, 32U, 1U, 1U, 0U, handle(), handle(), handle());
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
  say(dlopen(preload::driver_name, RTLD_NOW | RTLD_GLOBAL));
  say(RTLD_DEFAULT);
}

}  // namespace

int main(int, char** argv) {
  const std::string way = argv[1];
  if (way == "race") return race(argv[2]);
  if (way == "deep") {
    void* const plugin = dlopen(argv[2], RTLD_NOW | RTLD_DEEPBIND);
    return preload::call(dlsym(plugin, "launch_from_plugin"), argv[3], 1024U);
  }
  probe(argv[2]);
  return 0;
}
