// Times a round of the program's own launches, by events that are read later. Nothing here waits.
#pragma once

#include <cstdlib>
#include <launchfit/tuning/context_mark.hpp>
#include <launchfit/tuning/online_search.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

/// Its calls may leave an error pending, for the caller to clear.
class trial_timer {
 public:
  /// The trials that have been timed in this round.
  int count() const { return count_; }

  /// Puts an event on each side of `launch()`, and returns what that returns. The time is later
  /// multiplied by `scale`.
  template <class Launch>
  bool time(int device, cudaStream_t stream, double scale, bool holds_stream, Launch launch) {
    if (count_ == 0) context_ = mark_of_context(device);
    trial& next = trials_[count_++] = {nullptr, nullptr, 0};
    const bool has_started = context_.exists() && cudaEventCreate(&next.start) == cudaSuccess &&
                             cudaEventCreate(&next.stop) == cudaSuccess &&
                             (!holds_stream || hold(stream) == cudaSuccess) &&
                             cudaEventRecord(next.start, stream) == cudaSuccess;
    const bool is_launched = launch();
    if (has_started && is_launched && cudaEventRecord(next.stop, stream) == cudaSuccess)
      next.scale = scale;
    return is_launched;
  }

  /// Ends the round, if the GPU has finished it. After a reset of the GPU it starts it again.
  LAUNCHFIT_COLD bool read(double* times_us) {
    if (context_.exists() && !context_.is_alive()) {
      count_ = 0;
      return false;
    }
    // The last is the likeliest to be unfinished.
    for (int i = count_ - 1; i >= 0; --i) {
      const trial& each = trials_[i];
      float milliseconds = 0;
      const cudaError_t code = each.scale == 0
                                   ? cudaErrorInvalidValue
                                   : cudaEventElapsedTime(&milliseconds, each.start, each.stop);
      if (code == cudaErrorNotReady) return false;
      times_us[i] = code == cudaSuccess ? 1e3 * milliseconds * each.scale : never_us;
    }
    for (; count_ > 0; --count_) {
      for (cudaEvent_t event : {trials_[count_ - 1].start, trials_[count_ - 1].stop}) {
        if (event != nullptr) (void)cudaEventDestroy(event);
      }
    }
    return true;
  }

 private:
  /// An idle GPU records the first event while the host is still launching, and so times the host.
  /// A host function that does nothing holds the stream until both events and the kernel are in it.
  /// It is one of libc's, which outlives any library that is unloaded meanwhile.
  static cudaError_t hold(cudaStream_t stream) {
#if LAUNCHFIT_HAS_HOST_FUNCTIONS
    return cudaLaunchHostFunc(stream, std::free, nullptr);
#else
    (void)stream;
    return cudaSuccess;
#endif
  }

  struct trial {
    cudaEvent_t start;
    cudaEvent_t stop;
    double scale;  ///< 0 unless both events were recorded.
  };

  trial trials_[max_trials_in_round] = {};
  int count_ = 0;
  context_mark context_;
};

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
