// The fake runtime's memory and streams. Unlike the rest of it, this is for one thread at a time.
#include <sys/mman.h>

#include <cstring>
#include <map>

#include "tests/runtime/fake_cuda.hpp"

namespace {

using fake::self;

struct allocation {
  std::size_t bytes;
  cudaMemoryType type;
  int device;
};

std::map<std::uintptr_t, allocation> allocations;

/// As with the real one, nothing readable lies after an allocation, or is left of a freed one.
cudaError_t allocate(void** memory, std::size_t bytes, cudaMemoryType type) {
  constexpr std::size_t page = 65536;
  const std::size_t pages = launchfit::detail::round_up(bytes, page);
  void* const first = mmap(nullptr, pages + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(first, pages, PROT_READ | PROT_WRITE);
  *memory = first;
  allocations[reinterpret_cast<std::uintptr_t>(first)] = {bytes, type, self().device};
  return cudaSuccess;
}

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** devPtr, size_t size) {
  return allocate(devPtr, size, cudaMemoryTypeDevice);
}
cudaError_t cudaMallocHost(void** ptr, size_t size) {
  return allocate(ptr, size, cudaMemoryTypeHost);
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  *free = *total = fake::memory_bytes;
  return cudaSuccess;
}

cudaError_t cudaFree(void* devPtr) {
  const auto found = allocations.find(reinterpret_cast<std::uintptr_t>(devPtr));
  if (found == allocations.end()) return devPtr == nullptr ? cudaSuccess : cudaErrorInvalidValue;
  mprotect(devPtr, found->second.bytes, PROT_NONE);
  allocations.erase(found);
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* dst, const void* src, size_t count, cudaMemcpyKind /*kind*/,
                            cudaStream_t /*stream*/) {
  return fake::api([&] {
    std::memcpy(dst, src, count);
    return cudaSuccess;
  });
}

cudaError_t cudaMemcpy(void* dst, const void* src, size_t count, cudaMemcpyKind kind) {
  return cudaMemcpyAsync(dst, src, count, kind);
}

cudaError_t cudaMemset(void* devPtr, int value, size_t count) {
  std::memset(devPtr, value, count);
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* ptr) {
  *attributes = {};
  const auto address = reinterpret_cast<std::uintptr_t>(ptr);
  auto found = allocations.upper_bound(address);
  if (found == allocations.begin()) return cudaSuccess;
  --found;
  const allocation& memory = found->second;
  if (address - found->first >= memory.bytes) return cudaSuccess;

  const bool pinned = memory.type == cudaMemoryTypeHost;
  attributes->type = memory.type;
  attributes->device = memory.device;
  if (pinned) attributes->hostPointer = const_cast<void*>(ptr);
  if (pinned || memory.device == self().device || self().peer_access) {
    attributes->devicePointer = const_cast<void*>(ptr);
  }
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attr, int /*device*/) {
  if (value == nullptr) return self().pending = cudaErrorInvalidValue;
  *value = self().addresses_host_memory ? 1 : 0;
  return attr == cudaDevAttrPageableMemoryAccess ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* /*mode*/) {
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t /*stream*/,
                                  cudaStreamCaptureStatus* pCaptureStatus) {
  *pCaptureStatus = self().capturing ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) {
  ++self().waits;
  if (self().fault != cudaSuccess) self().fail_everything = self().fault;
  return fake::api(
      [] { return self().capturing ? cudaErrorStreamCaptureUnsupported : cudaSuccess; });
}

cudaError_t cudaDeviceSynchronize() { return cudaStreamSynchronize(nullptr); }

cudaError_t cudaStreamIsCapturing_ptsz(cudaStream_t stream,
                                       cudaStreamCaptureStatus* pCaptureStatus) {
  return cudaStreamIsCapturing(stream, pCaptureStatus);
}
cudaError_t cudaStreamSynchronize_ptsz(cudaStream_t stream) {
  return cudaStreamSynchronize(stream);
}

}  // extern "C"
