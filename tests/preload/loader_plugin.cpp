// A library that is linked to the driver, and uses it from its constructor too.
#include <cstdlib>

#include "src/preload/cuda.hpp"

extern "C" int launch_from_plugin(const char* path, unsigned threads) {
  preload::handle module = nullptr;
  preload::handle function = nullptr;
  preload::cuModuleLoad(&module, path);
  preload::cuModuleGetFunction(&function, module, "scale");
  return preload::cuLaunchKernel(function, 4, 1, 1, threads, 1, 1, 0, nullptr, nullptr, nullptr);
}

namespace {

[[gnu::constructor]] void with_the_loaders_lock() {
  if (std::getenv("LAUNCH_IN_CONSTRUCTOR") != nullptr)
    preload::cuLaunchKernel(nullptr, 1, 1, 1, 32, 1, 1, 0, nullptr, nullptr, nullptr);
}

}  // namespace
