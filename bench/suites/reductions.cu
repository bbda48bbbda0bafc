// The sum and the softmax against the memory floor, and the sum beside CUB's.
#include <launchfit/kernels/reduce.hpp>

#include "bench/harness/emulation.hpp"
#include "bench/harness/host_values.hpp"
#include "bench/harness/memory_floor.hpp"
#include "bench/harness/summary.hpp"
#include "support/random_fill.hpp"

#if LAUNCHFIT_HAS_CUB
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_reduce.cuh>
#endif

namespace bench {

#if LAUNCHFIT_HAS_CUB
namespace {

namespace lf = launchfit;
using lf::detail::text;

/// Halves `count` until that many of `bytes_each` fit.
std::int64_t fitted(benchmark::State& state, std::int64_t count, std::size_t bytes_each) {
  while (count > 1 && static_cast<std::size_t>(count) * bytes_each > memory_budget_bytes()) {
    count /= 2;
    state.SetLabel(text({"reduced to ", count}));
  }
  return count;
}

struct to_float {
  __host__ __device__ float operator()(__half value) const { return __half2float(value); }
};

/// What CUB must be given for it to add in float.
const float* as_floats(const float* input) { return input; }
auto as_floats(const __half* input) { return thrust::make_transform_iterator(input, to_float()); }

template <class T>
void measure_sum(benchmark::State& state, std::int64_t count, int runs) {
  const memory_floor& floor = memory_floor::shared();
  count = fitted(state, count, sizeof(T));
  const support::device_buffer<T> input(static_cast<std::size_t>(count));
  const support::device_buffer<float> total(1, 0xFF);
  const support::device_buffer<float> workspace(lf::sum_workspace_size);
  support::fill_random(input);
  const auto sum = [&] {
    lf::throw_if_failed(lf::sum(input.data(), count, total.data(), workspace.data()));
  };

  double expected = 0;
  for (std::int64_t i = 0; i < count; ++i) expected += support::random_at(i);
  const auto check = [&](const char* whose, const std::function<void()>& run) {
    support::check(cudaMemset(total.data(), 0xFF, total.bytes()));
    run();
    check_result(whose, element_of(total, 0), expected, 1e-8 * static_cast<double>(count));
  };
  check("the sum", sum);
  const double share = floor.report_share(state, input.bytes(), sum, runs);
  if (is_emulated()) return;

  std::size_t bytes = 0;
  const auto cub_sum = [&](void* scratch) {
    support::check(cub::DeviceReduce::Sum(scratch, bytes, as_floats(input.data()), total.data(),
                                          static_cast<int>(count)));
  };
  cub_sum(nullptr);
  const support::device_buffer<char> scratch(bytes);
  const auto rival = [&] { cub_sum(scratch.data()); };
  check("CUB's sum", rival);
  state.counters["share_of_cub"] = share * floor.bytes_per_second() *
                                   floor.cold_seconds(rival, runs) /
                                   static_cast<double>(input.bytes());
}

template <class T>
double measure_softmax(benchmark::State& state, std::int64_t rows, std::int64_t columns, int runs) {
  const memory_floor& floor = memory_floor::shared();
  rows = fitted(state, rows, 2 * sizeof(T) * static_cast<std::size_t>(columns));
  const support::device_buffer<T> input(static_cast<std::size_t>(rows * columns));
  const support::device_buffer<T> output(input.size(), 0xFF);
  support::fill_random(input);
  const auto softmax = [&] {
    lf::throw_if_failed(lf::softmax_rows(input.data(), output.data(), rows, columns));
  };

  softmax();
  for (int sample = 0; sample < 4; ++sample) {
    const std::int64_t first = sample_index(sample, rows) * columns;
    const std::int64_t at = first + sample_index(sample, columns);
    double sum = 0;
    for (std::int64_t i = first; i < first + columns; ++i) sum += std::exp(support::random_at(i));
    const double expected = std::exp(support::random_at(at)) / sum;
    check_result("an element", element_of(output, at), expected,
                 (tolerance_of<T>() + 1e-4) * expected + 6e-8);
  }
  return floor.report_share(state, 2 * input.bytes(), softmax, runs);
}

template <class T>
void register_sums(const char* type, int runs) {
  for (const std::int64_t count : {1 << 10, 1 << 14, 1 << 18, 1 << 22, 1 << 25, 1 << 27}) {
    add_single_run(text({"reduce/sum/", count, "/", type}),
                   [=](benchmark::State& state) { measure_sum<T>(state, count, 3 * runs); });
  }
}

struct matrix_size {
  std::int64_t rows;
  std::int64_t columns;
};

void register_softmax(const char* prefix, const std::vector<matrix_size>& sizes, int runs) {
  const auto shares = std::make_shared<std::vector<double>>();
  for (const matrix_size size : sizes) {
    for (const bool half : {false, true}) {
      add_single_run(text({prefix, size.rows, "x", size.columns, half ? "/half" : "/float"}),
                     [=](benchmark::State& state) {
                       const auto measure = half ? measure_softmax<__half> : measure_softmax<float>;
                       shares->push_back(measure(state, size.rows, size.columns, runs));
                     });
    }
  }
  add_summary(text({prefix, "summary"}), shares, worst_is::least);
}

}  // namespace

void register_reductions(const settings& given) {
  register_sums<float>("float", given.rounds());
  register_sums<__half>("half", given.rounds());
  register_softmax("reduce/softmax/",
                   {{524288, 128},
                    {65536, 1024},
                    {2048, 32768},
                    {4096, 8192},
                    {512, 50257},
                    {200000, 197},
                    {2000000, 10}},
                   given.rounds());
  // Too small to hide a launch, so their share of the floor says little.
  register_softmax("reduce/softmax_few_rows/", {{4, 1048576}, {1, 128256}, {32, 1000}},
                   given.rounds());
}
#else
void register_reductions(const settings& /*given*/) {}
#endif

}  // namespace bench
