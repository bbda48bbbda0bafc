#include "src/live_gpus.hpp"

#ifdef LAUNCHFIT_WITH_CUDA
#include <launchfit/runtime/device_cache.hpp>

#include "support/device_buffer.hpp"
#endif

namespace cli {

live_gpus find_live_gpus() {
  live_gpus found;
#ifdef LAUNCHFIT_WITH_CUDA
  found.why_none = support::why_no_gpu();
  int count = 0;
  if (found.why_none.empty()) support::check(cudaGetDeviceCount(&count));
  for (int index = 0; index < count; ++index) {
    found.devices.push_back({"gpu" + std::to_string(index), launchfit::device(index), ""});
  }
#else
  found.why_none = "this command was built without the CUDA toolkit";
#endif
  return found;
}

}  // namespace cli
