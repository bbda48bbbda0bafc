#pragma once

#include <launchfit/runtime/device_cache.hpp>

/// Whatever is emulated.
inline const launchfit::device_limits& real_gpu() {
  return launchfit::detail::find_current_device().value()->real;
}
