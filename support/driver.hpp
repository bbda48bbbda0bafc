// Calls to the driver from programs that must be able to start without one. They need CUDA 12.5.
#pragma once

#include <cuda.h>

#include <launchfit/model/text.hpp>
#include <launchfit/runtime/toolkit.hpp>
#include <stdexcept>

namespace support {

template <class... Parameters>
auto checked_driver_function(const char* name, CUresult (* /*type*/)(Parameters...)) {
  auto* const function = launchfit::detail::driver_function<CUresult(Parameters...)>(name, 12050);
  return [=](Parameters... arguments) {
    const CUresult code = function != nullptr ? function(arguments...) : CUDA_ERROR_NOT_SUPPORTED;
    if (code == CUDA_SUCCESS) return;
    throw std::runtime_error(launchfit::detail::text({name, " returned ", static_cast<int>(code)}));
  };
}

}  // namespace support

/// Throws if the call fails.
#define DRIVER(name, ...) \
  support::checked_driver_function(#name, static_cast<decltype(&name)>(nullptr))(__VA_ARGS__)
