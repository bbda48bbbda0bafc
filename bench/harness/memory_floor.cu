#include <algorithm>
#include <vector>

#include "bench/harness/emulation.hpp"
#include "bench/harness/memory_floor.hpp"
#include "bench/harness/statistics.hpp"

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

struct copier {
  const uint4* from;
  uint4* to;

  __device__ void operator()(std::int64_t i) const { to[i] = from[i]; }
};

}  // namespace

const memory_floor& memory_floor::shared() {
  static const memory_floor floor;
  return floor;
}

memory_floor::memory_floor() : eviction_(4 * l2_bytes()) {
  const std::size_t count = std::min(std::size_t{1} << 30U, support::free_device_bytes() / 4) / 16;
  const support::device_buffer<uint4> from(count, 0x5A);
  const support::device_buffer<uint4> to(count);
  const auto copy = [&] {
    // A copy engine is not confined with the SMs, so an emulated GPU copies with a kernel.
    if (is_emulated()) {
      launchfit::for_each(static_cast<std::int64_t>(count), nullptr,
                          copier{from.data(), to.data()});
    } else {
      support::check(cudaMemcpyAsync(to.data(), from.data(), to.bytes(), cudaMemcpyDeviceToDevice));
    }
  };
  bytes_per_second_ = 2 * static_cast<double>(to.bytes()) / cold_seconds(copy, 9);
}

double memory_floor::report_share(benchmark::State& state, std::size_t bytes,
                                  const std::function<void()>& enqueue, int runs) const {
  const double seconds = cold_seconds(enqueue, runs);
  const double share = static_cast<double>(bytes) / seconds / bytes_per_second_;
  state.SetIterationTime(seconds);
  state.counters["share_of_floor"] = share;
  return share;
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
