// From data in pinned host memory to a result there: by copies to device memory and back, or by a
// kernel that works on the host's memory in place. An integrated GPU has only the one memory, so
// there the copies buy nothing but, on some boards, caching.
#include <launchfit/launchfit.hpp>
#include <memory>

#include "bench/harness/host_values.hpp"
#include "bench/harness/statistics.hpp"
#include "bench/harness/suites.hpp"
#include "bench/harness/wall_clock.hpp"
#include "support/random_fill.hpp"

namespace bench {
namespace {

namespace lf = launchfit;

constexpr int row_length = 1024;

/// The mean of a square of `2 * radius + 1` on a side. At radius 0, each input is read once.
__host__ __device__ float mean_around(const float* image, int count, int at, int radius) {
  float sum = 0;
  for (int down = -radius; down <= radius; ++down) {
    for (int right = -radius; right <= radius; ++right) {
      const int from = at + down * row_length + right;
      if (from >= 0 && from < count) sum += image[from];
    }
  }
  return sum / static_cast<float>((2 * radius + 1) * (2 * radius + 1));
}

template <int Radius>
__global__ void box_filter(const float* in, float* out, int count) {
  for (const std::int64_t i : lf::grid_stride(count))
    out[i] = mean_around(in, count, static_cast<int>(i), Radius);
}

class mapped_floats {
 public:
  explicit mapped_floats(std::size_t bytes) {
    void* memory = nullptr;
    support::check(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped));
    host_.reset(static_cast<float*>(memory));
    support::check(cudaHostGetDevicePointer(&device_, memory, 0));
  }

  float* on_host() const { return host_.get(); }
  float* on_device() const { return static_cast<float*>(device_); }

 private:
  std::unique_ptr<float, cudaError_t (*)(void*)> host_{nullptr, cudaFreeHost};
  void* device_ = nullptr;
};

double seconds_until_done(const std::function<void()>& enqueue) {
  return wall_seconds([&] {
    enqueue();
    support::check(cudaStreamSynchronize(nullptr));
  });
}

template <int Radius>
void measure(benchmark::State& state, std::size_t bytes, int rounds) {
  if (4 * bytes > memory_budget_bytes()) {
    skip_for_memory(state);
    return;
  }
  const auto count = static_cast<int>(bytes / sizeof(float));
  const mapped_floats in(bytes);
  const mapped_floats out(bytes);
  const support::device_buffer<float> device_in(bytes / sizeof(float));
  const support::device_buffer<float> device_out(device_in.size());
  for (int i = 0; i < count; ++i) in.on_host()[i] = support::random_at(i);

  const auto filter = [&](const float* from, float* to) {
    lf::launch(box_filter<Radius>, lf::strided(count), nullptr, from, to, count);
  };
  const std::function<void()> in_place = [&] { filter(in.on_device(), out.on_device()); };
  const std::function<void()> by_copies = [&] {
    support::check(cudaMemcpyAsync(device_in.data(), in.on_host(), bytes, cudaMemcpyHostToDevice));
    filter(device_in.data(), device_out.data());
    support::check(
        cudaMemcpyAsync(out.on_host(), device_out.data(), bytes, cudaMemcpyDeviceToHost));
  };
  for (const std::function<void()>* way : {&in_place, &by_copies}) {
    std::fill_n(out.on_host(), count, NAN);
    seconds_until_done(*way);
    for (int sample = 0; sample < 64; ++sample) {
      const auto at = static_cast<int>(sample_index(sample, count));
      check_result("an element", out.on_host()[at], mean_around(in.on_host(), count, at, Radius),
                   1e-6);
    }
  }

  std::vector<double> mapped;
  std::vector<double> copied;
  for (int round = 0; round < rounds; ++round) {
    mapped.push_back(seconds_until_done(in_place));
    copied.push_back(seconds_until_done(by_copies));
  }
  state.SetIterationTime(median(copied));
  state.counters["copied_us"] = 1e6 * median(copied);
  state.counters["mapped_us"] = 1e6 * median(mapped);
}

}  // namespace

void register_mapped_memory(const settings& given) {
  const int rounds = given.rounds();
  for (const std::size_t bytes : {1U << 16U, 1U << 20U, 1U << 23U, 1U << 26U}) {
    const std::string size = std::to_string(bytes);
    add_single_run("mapped/one_read/" + size,
                   [=](benchmark::State& state) { measure<0>(state, bytes, rounds); });
    add_single_run("mapped/25_reads/" + size,
                   [=](benchmark::State& state) { measure<2>(state, bytes, rounds); });
  }
}

}  // namespace bench
