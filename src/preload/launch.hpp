#pragma once

#include <optional>

#include "src/preload/cuda.hpp"
#include "src/remedy/launch_shape.hpp"

namespace preload {

enum class destination {
  stream,  ///< Which may be capturing.
  graph,
};

/// What a launch or a kernel node tells the driver to run.
struct launch {
  handle function;
  launchfit::dims grid;
  launchfit::dims block;
  unsigned shared_bytes;
  void** arguments;  ///< A pointer to each; or null, and then `extra` leads to a buffer with all.
  void** extra;
  bool stays_whole = false;  ///< Its blocks are cooperative, or in clusters.
  destination to = destination::stream;
  handle stream = nullptr;
  handle context = nullptr;  ///< If a node names one.

  cli::launch_shape shape() const { return {grid, block, shared_bytes, stays_whole}; }
};

struct argument_buffer {
  char* bytes = nullptr;
  std::size_t size = 0;
};

/// Nothing unless `extra` names a buffer and its size, and nothing else.
inline std::optional<argument_buffer> buffer_in(void* const* extra) {
  argument_buffer buffer;
  const std::size_t* size = nullptr;
  for (; extra != nullptr && *extra != nullptr; extra += 2) {
    const auto key = reinterpret_cast<std::uintptr_t>(extra[0]);
    if (key != CU_LAUNCH_PARAM_BUFFER_POINTER && key != CU_LAUNCH_PARAM_BUFFER_SIZE) return {};
    if (key == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer.bytes = static_cast<char*>(extra[1]);
    if (key == CU_LAUNCH_PARAM_BUFFER_SIZE) size = static_cast<const std::size_t*>(extra[1]);
  }
  if (size == nullptr || (buffer.bytes == nullptr && *size != 0)) return {};
  buffer.size = *size;
  return buffer;
}

/// Calls the driver with a launch. It only refers to the function that it is made from.
class submitter {
 public:
  template <class Submit>
  submitter(const Submit& submit)
      : submit_(&submit), call_([](const void* erased, const launch& what) {
          return (*static_cast<const Submit*>(erased))(what);
        }) {}

  cuda_result operator()(const launch& what) const { return call_(submit_, what); }

 private:
  const void* submit_;
  cuda_result (*call_)(const void*, const launch&);
};

}  // namespace preload
