// Times work on the GPU, without the host's cost of launching it.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <launchfit/runtime/cuda_errors.hpp>
#include <memory>
#include <thread>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_MODE

/// Holds a stream while it lives, so that what is queued meanwhile then runs back to back. It gives
/// way by itself after a moment, since the queueing may be waiting for the stream.
class stream_gate {
 public:
  explicit stream_gate(cudaStream_t stream) {
    const pending_error_guard guarded;
    auto* const handed_over = new flag(open_);
    if (guarded(cudaStreamAddCallback(stream, hold, handed_over, 0)) != cudaSuccess)
      delete handed_over;
  }
  ~stream_gate() { *open_ = true; }
  stream_gate(const stream_gate&) = delete;
  stream_gate& operator=(const stream_gate&) = delete;

 private:
  using flag = std::shared_ptr<std::atomic<bool>>;

  static void CUDART_CB hold(cudaStream_t /*stream*/, cudaError_t /*code*/, void* handed_over) {
    const std::unique_ptr<flag> open(static_cast<flag*>(handed_over));
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(5);
    while (!**open && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  }

  flag open_ = std::make_shared<std::atomic<bool>>(false);
};

class stopwatch {
 public:
  explicit stopwatch(cudaStream_t stream) : stream_(stream) {
    if (succeeds(cudaEventCreate(&start_))) succeeds(cudaEventCreate(&stop_));
  }
  ~stopwatch() {
    if (start_ != nullptr) guarded_(cudaEventDestroy(start_));
    if (stop_ != nullptr) guarded_(cudaEventDestroy(stop_));
  }
  stopwatch(const stopwatch&) = delete;
  stopwatch& operator=(const stopwatch&) = delete;

  /// Seconds per call of `enqueue`.
  result<double> time(const std::function<status()>& enqueue, int calls) {
    if (code_ == cudaSuccess) {
      const stream_gate gate(stream_);
      succeeds(cudaEventRecord(start_, stream_));
      for (int call = 0; call < calls; ++call) {
        status launched = enqueue();
        if (!launched.ok()) return launched;
      }
      succeeds(cudaEventRecord(stop_, stream_));
    }
    float milliseconds = 0;
    if (code_ == cudaSuccess && succeeds(cudaStreamSynchronize(stream_)) &&
        succeeds(cudaEventElapsedTime(&milliseconds, start_, stop_))) {
      return 1e-3 * static_cast<double>(milliseconds) / calls;
    }
    return cuda_failure("tune cannot time a run", code_);
  }

 private:
  bool succeeds(cudaError_t code) {
    if (guarded_(code) != cudaSuccess) code_ = code;
    return code == cudaSuccess;
  }

  pending_error_guard guarded_;
  cudaError_t code_ = cudaSuccess;
  cudaStream_t stream_;
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
};

LAUNCHFIT_END_MODE
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
