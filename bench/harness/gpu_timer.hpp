// Times GPU work without the host's launch cost.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>

namespace bench {

class gpu_timer {
 public:
  gpu_timer();
  ~gpu_timer();
  gpu_timer(const gpu_timer&) = delete;
  gpu_timer& operator=(const gpu_timer&) = delete;

  /// Seconds per call of `enqueue`, which launches on the default stream. A spinning kernel holds
  /// the stream while the calls queue up, so that they then run back to back.
  double seconds(const std::function<void()>& enqueue, int calls = 1) const;

 private:
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
};

}  // namespace bench
