// GPU memory for the tests, benchmarks and examples. It is no part of the library.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <vector>

#include "support/cuda.hpp"

namespace support {

inline std::size_t free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return free;
}

template <class T>
class device_buffer {
 public:
  /// Every byte starts as `fill`; 0xFF makes NaNs of every floating-point type.
  explicit device_buffer(std::size_t size, int fill = 0) : size_(size) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes()));
    data_.reset(static_cast<T*>(memory));
    check(cudaMemset(memory, fill, bytes()));
    check(cudaStreamSynchronize(nullptr));
  }

  explicit device_buffer(const std::vector<T>& values) : device_buffer(values.size()) {
    check(cudaMemcpy(data(), values.data(), bytes(), cudaMemcpyHostToDevice));
    check(cudaStreamSynchronize(nullptr));
  }

  T* data() const { return data_.get(); }
  std::size_t size() const { return size_; }
  std::size_t bytes() const { return size_ * sizeof(T); }

  /// Waits for all work on the GPU.
  std::vector<T> to_host(std::size_t first, std::size_t count) const {
    std::vector<T> values(count);
    check(cudaDeviceSynchronize());
    check(cudaMemcpy(values.data(), data() + first, count * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }
  std::vector<T> to_host() const { return to_host(0, size_); }

 private:
  struct release {
    void operator()(T* memory) const { (void)cudaFree(memory); }
  };

  std::size_t size_;
  std::unique_ptr<T, release> data_;
};

}  // namespace support
