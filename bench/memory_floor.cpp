#include "bench/memory_floor.hpp"

#include <algorithm>
#include <vector>

#include "bench/statistics.hpp"

namespace bench {
namespace {

/// The real size, whatever is emulated.
std::size_t l2_bytes() {
  int device = 0;
  int bytes = 0;
  support::check(cudaGetDevice(&device));
  support::check(cudaDeviceGetAttribute(&bytes, cudaDevAttrL2CacheSize, device));
  return static_cast<std::size_t>(bytes);
}

}  // namespace

const memory_floor& memory_floor::shared() {
  static const memory_floor floor;
  return floor;
}

memory_floor::memory_floor() : eviction_(4 * l2_bytes()) {
  const std::size_t bytes = std::min(std::size_t{1} << 30U, support::free_device_bytes() / 4);
  const support::device_buffer<char> from(bytes, 0x5A);
  const support::device_buffer<char> to(bytes);
  const double seconds = cold_seconds([&] {
    support::check(cudaMemcpyAsync(to.data(), from.data(), bytes, cudaMemcpyDeviceToDevice));
  });
  bytes_per_second_ = 2 * static_cast<double>(bytes) / seconds;
}

double memory_floor::cold_seconds(const std::function<void()>& enqueue, int runs) const {
  enqueue();  // Loads the code.
  std::vector<double> samples;
  for (int run = 0; run < runs; ++run) {
    support::check(cudaMemsetAsync(eviction_.data(), run, eviction_.bytes()));
    samples.push_back(timer_.seconds(enqueue));
  }
  return median(samples);
}

}  // namespace bench
