// The sum and the softmax against the memory floor.
#include <launchfit/kernels/reduce.hpp>

#include "bench/host_values.hpp"
#include "bench/memory_floor.hpp"
#include "bench/suites.hpp"
#include "support/random_fill.hpp"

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

  sum();
  double expected = 0;
  for (std::int64_t i = 0; i < count; ++i) expected += support::random_at(i);
  check_result("the sum", element_of(total, 0), expected, 1e-8 * static_cast<double>(count));
  floor.report_share(state, input.bytes(), sum, runs);
}

template <class T>
void measure_softmax(benchmark::State& state, std::int64_t rows, std::int64_t columns, int runs) {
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
  floor.report_share(state, 2 * input.bytes(), softmax, runs);
}

template <class T>
void register_type(const char* type, int runs) {
  for (const std::int64_t count : {1 << 22, 1 << 27}) {
    add_single_run(text({"reduce/sum/", count, "/", type}),
                   [=](benchmark::State& state) { measure_sum<T>(state, count, runs); });
  }
  for (const std::int64_t columns : {128, 1024, 32768}) {
    const std::int64_t rows = (1 << 26) / columns;
    add_single_run(
        text({"reduce/softmax/", rows, "x", columns, "/", type}),
        [=](benchmark::State& state) { measure_softmax<T>(state, rows, columns, runs); });
  }
}

}  // namespace

void register_reductions(const settings& given) {
  register_type<float>("float", given.rounds());
  register_type<__half>("half", given.rounds());
}
#else
void register_reductions(const settings& /*given*/) {}
#endif

}  // namespace bench
