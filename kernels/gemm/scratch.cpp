// Scratch memory comes from a pool of our own on each GPU, in stream order. Under capture that
// would add memory nodes, and a graph that has those cannot be cloned, nested or instantiated
// twice. So there it is allocated at once, and tied to the graph's life by a user object.
#include "kernels/gemm/scratch.hpp"

#include <cstdint>
#include <launchfit/runtime/pending_error.hpp>
#include <map>
#include <mutex>
#include <vector>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

#if LAUNCHFIT_HAS_MEMORY_POOLS
namespace {

class scratch_pool {
 public:
  /// Null if that GPU has no pools. It is never destroyed, and outlives cudaDeviceReset.
  static scratch_pool* of(int device) {
    static std::mutex guard;
    static auto* const pools = new std::map<int, scratch_pool>;
    const std::lock_guard<std::mutex> lock(guard);
    scratch_pool& pool = (*pools)[device];
    return pool.handle_ != nullptr || pool.create(device) ? &pool : nullptr;
  }

  /// For a stream that is not being captured.
  cudaError_t allocate(void*& data, std::size_t bytes, cudaStream_t stream) {
    for (void* unused : take_returned()) (void)cudaFreeAsync(unused, stream);
    return cudaMallocFromPoolAsync(&data, bytes, handle_, stream);
  }

  cudaError_t allocate_for(cudaGraph_t graph, void*& data, std::size_t bytes) {
    cudaStream_t aside = nullptr;
    cudaError_t code = cudaStreamCreateWithFlags(&aside, cudaStreamNonBlocking);
    if (code != cudaSuccess) return code;
    code = allocate(data, bytes, aside);
    if (code == cudaSuccess) code = cudaStreamSynchronize(aside);
    (void)cudaStreamDestroy(aside);
    if (code != cudaSuccess) return code;

    auto* const lent = new loan{this, data};
    cudaUserObject_t owner = nullptr;
    code = cudaUserObjectCreate(&owner, lent, end_loan, 1, cudaUserObjectNoDestructorSync);
    if (code != cudaSuccess) {
      end_loan(lent);
      return code;
    }
    code = cudaGraphRetainUserObject(graph, owner);
    (void)cudaUserObjectRelease(owner);
    return code;
  }

 private:
  struct loan {
    scratch_pool* pool;
    void* data;
  };

  bool create(int device) {
    int has_pools = 0;
    (void)cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, device);
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = device;
    if (has_pools == 0 || cudaMemPoolCreate(&handle_, &properties) != cudaSuccess) return false;

    // By default a pool unmaps its memory at each synchronisation, and to reuse memory it makes
    // one stream wait for another.
    std::uint64_t kept_bytes = UINT64_MAX;
    int may_wait = 0;
    (void)cudaMemPoolSetAttribute(handle_, cudaMemPoolAttrReleaseThreshold, &kept_bytes);
    (void)cudaMemPoolSetAttribute(handle_, cudaMemPoolReuseAllowInternalDependencies, &may_wait);
    return true;
  }

  /// The driver calls it, and forbids it any CUDA call. So the next allocation does the freeing.
  static void end_loan(void* given) {
    const loan ended = *static_cast<loan*>(given);
    delete static_cast<loan*>(given);
    const std::lock_guard<std::mutex> lock(ended.pool->guard_);
    ended.pool->returned_.push_back(ended.data);
  }

  std::vector<void*> take_returned() {
    std::vector<void*> taken;
    const std::lock_guard<std::mutex> lock(guard_);
    taken.swap(returned_);
    return taken;
  }

  cudaMemPool_t handle_ = nullptr;
  std::mutex guard_;
  std::vector<void*> returned_;  ///< By graphs that are no more.
};

}  // namespace

scratch_memory::scratch_memory(std::size_t bytes, cudaStream_t stream) {
  beside_captures([&] {
    int device = 0;
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    cudaGraph_t graph = nullptr;
    cudaError_t code = cudaGetDevice(&device);
    if (code == cudaSuccess) code = cudaStreamGetCaptureInfo(stream, &capture, nullptr, &graph);
    if (code != cudaSuccess || capture == cudaStreamCaptureStatusInvalidated) return code;
    scratch_pool* const pool = scratch_pool::of(device);
    if (pool == nullptr) return cudaErrorNotSupported;

    const bool is_captured = capture == cudaStreamCaptureStatusActive;
    void* data = nullptr;
    code =
        is_captured ? pool->allocate_for(graph, data, bytes) : pool->allocate(data, bytes, stream);
    if (code != cudaSuccess) return code;
    data_ = data;
    if (!is_captured) freed_in_ = stream;
    return code;
  });
}

scratch_memory::~scratch_memory() {
  if (freed_in_ != nullptr) beside_captures([&] { return cudaFreeAsync(data_, freed_in_); });
}
#else
scratch_memory::scratch_memory(std::size_t /*bytes*/, cudaStream_t /*stream*/) {}
scratch_memory::~scratch_memory() = default;
#endif

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
