// The fake runtime's events, which read the calling thread's clock.
#include <thread>

#include "tests/runtime/fake_cuda.hpp"

struct CUevent_st {
  double seconds = 0;
};

extern "C" {

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return fake::api([&] {
    *event = new CUevent_st;
    return cudaSuccess;
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t /*stream*/) {
  event->seconds = fake::self().clock_seconds;
  return fake::api([] { return cudaSuccess; });
}

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
  *ms = static_cast<float>(1e3 * (end->seconds - start->seconds));
  return fake::api([] { return cudaSuccess; });
}

/// As in the real one, another thread calls back. Each callback ends before the next begins.
cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback,
                                  void* userData, unsigned /*flags*/) {
  struct caller {
    std::thread thread;
    ~caller() { finish(); }
    void finish() {
      if (thread.joinable()) thread.join();
    }
  };
  static thread_local caller last;
  last.finish();
  last.thread = std::thread(callback, stream, cudaSuccess, userData);
  return cudaSuccess;
}

}  // extern "C"
