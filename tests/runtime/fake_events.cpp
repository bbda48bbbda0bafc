// The fake runtime's events, which read the calling thread's clock, and the pinned memory that
// ends with them.
#include <array>
#include <atomic>
#include <thread>

#include "tests/runtime/fake_cuda.hpp"

struct CUevent_st {
  double seconds = 0;
};

namespace {

/// What a reset frees. It orders nothing between threads, so it hides no race from ThreadSanitizer.
template <class T>
class live_objects {
 public:
  T* create() {
    T* const made = new T{};
    for (std::size_t i = 0; !replace(places_.at(i), nullptr, made); ++i) {
    }
    return made;
  }

  std::atomic<T*>* find(const void* object) {
    for (std::atomic<T*>& place : places_) {
      if (place.load(std::memory_order_relaxed) == object) return &place;
    }
    return nullptr;
  }

  static void destroy(std::atomic<T*>& place) {
    delete place.exchange(nullptr, std::memory_order_relaxed);
  }

  void destroy_all() {
    for (std::atomic<T*>& place : places_) destroy(place);
  }

 private:
  static bool replace(std::atomic<T*>& place, T* old, T* with) {
    return place.compare_exchange_strong(old, with, std::memory_order_relaxed);
  }

  std::array<std::atomic<T*>, 8192> places_;
};

live_objects<CUevent_st> events;
live_objects<std::uint64_t> pinned_words;

}  // namespace

void fake::destroy_context() {
  events.destroy_all();
  pinned_words.destroy_all();
}

extern "C" {

cudaError_t cudaHostAlloc(void** pHost, size_t size, unsigned int /*flags*/) {
  return fake::api([&] {
    if (fake::self().lacks_pinned_memory || size > sizeof(std::uint64_t))
      return cudaErrorMemoryAllocation;
    *pHost = pinned_words.create();
    return cudaSuccess;
  });
}

cudaError_t cudaHostGetFlags(unsigned int* /*pFlags*/, void* pHost) {
  return fake::api(
      [&] { return pinned_words.find(pHost) != nullptr ? cudaSuccess : cudaErrorInvalidValue; });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return fake::api([&] {
    if (fake::self().lacks_events) return cudaErrorMemoryAllocation;
    *event = events.create();
    ++fake::self().events_created;
    return cudaSuccess;
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  live_objects<CUevent_st>::destroy(*events.find(event));
  ++fake::self().events_destroyed;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t /*stream*/) {
  event->seconds = fake::self().clock_seconds;
  return fake::api([] { return cudaSuccess; });
}

cudaError_t cudaEventRecord_ptsz(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecord(event, stream);
}

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
  *ms = static_cast<float>(1e3 * (end->seconds - start->seconds));
  return fake::api([] { return fake::self().gpu_is_behind ? cudaErrorNotReady : cudaSuccess; });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t /*stream*/, cudaHostFn_t fn, void* userData) {
  fn(userData);
  ++fake::self().host_functions;
  return fake::api([] { return cudaSuccess; });
}

cudaError_t cudaLaunchHostFunc_ptsz(cudaStream_t stream, cudaHostFn_t fn, void* userData) {
  return cudaLaunchHostFunc(stream, fn, userData);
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
