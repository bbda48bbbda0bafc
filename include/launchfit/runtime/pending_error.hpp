// Keeps launchfit's own CUDA calls from disturbing the caller: an error that waits to be read, and
// another thread's graph capture.
#pragma once

#include <launchfit/runtime/toolkit.hpp>

// From this version on, threads need no library beyond libc.
#if defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 234
#include <pthread.h>
#define LAUNCHFIT_HAS_THREADS 1
#else
#define LAUNCHFIT_HAS_THREADS 0
#endif

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

/// A failed CUDA call also stays behind in cudaGetLastError, where the caller's next check would
/// blame it on something else. This takes ours back, and never one that was pending before.
class pending_error_guard {
 public:
  pending_error_guard() : was_clear_(cudaPeekAtLastError() == cudaSuccess) {}

  /// For a call whose failure is sure to be reported. That failure has then replaced any earlier
  /// error, so there is no need to ask for one first, which takes longer than a plan.
  static pending_error_guard unconditional() { return pending_error_guard(true); }

  cudaError_t operator()(cudaError_t code) const {
    if (code != cudaSuccess && was_clear_) (void)cudaGetLastError();
    return code;
  }

 private:
  explicit pending_error_guard(bool was_clear) : was_clear_(was_clear) {}

  bool was_clear_;
};

LAUNCHFIT_COLD inline void run_errand(int device, void (*errand)(void*), void* data) {
#if LAUNCHFIT_HAS_THREADS
  struct task {
    int device;
    void (*errand)(void*);
    void* data;
  } ours{device, errand, data};
  const auto run = [](void* given) -> void* {
    const task& mine = *static_cast<task*>(given);
    (void)cudaSetDevice(mine.device);
    mine.errand(mine.data);
    return nullptr;
  };
  pthread_t thread{};
  if (cudaPeekAtLastError() != cudaSuccess && pthread_create(&thread, nullptr, run, &ours) == 0) {
    pthread_join(thread, nullptr);
    return;
  }
#endif
  (void)device;
  const bool was_clear = cudaPeekAtLastError() == cudaSuccess;
  errand(data);
  if (was_clear) (void)cudaGetLastError();
}

/// For calls that would replace a pending error though nothing is wrong: questions that CUDA
/// answers by failing, and cudaFuncSetAttribute, which clears it. If there is one, another thread
/// makes them.
template <class Errand>
void keeping_pending_error(int device, Errand errand) {
  run_errand(device, [](void* given) { (*static_cast<Errand*>(given))(); }, &errand);
}

/// Makes a call that CUDA forbids to every thread while any captures a graph in global mode.
template <class Call>
cudaError_t beside_captures(Call call) {
  const pending_error_guard guarded;
#if LAUNCHFIT_HAS_CAPTURE_MODES
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  guarded(cudaThreadExchangeStreamCaptureMode(&mode));
#endif
  const cudaError_t code = guarded(call());
#if LAUNCHFIT_HAS_CAPTURE_MODES
  guarded(cudaThreadExchangeStreamCaptureMode(&mode));
#endif
  return code;
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
