// The kernel that an Orin runs for a large product, against the rate of its instruction alone.
#include "bench/harness/statistics.hpp"
#include "bench/harness/turns.hpp"
#include "bench/suites/product.hpp"

#if LAUNCHFIT_HAS_ASYNC_COPIES
#include "kernels/gemm/mma.hpp"
#endif

namespace bench {

#if LAUNCHFIT_HAS_ASYNC_COPIES
namespace {

constexpr int independent_sums = 16;
constexpr int turns = 4096;

/// Nothing but mma.sync, on random numbers in registers.
__global__ void multiply_in_a_loop(const __half* values, float* results) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
  const unsigned* const words = reinterpret_cast<const unsigned*>(values) + 6 * threadIdx.x;
  const unsigned a[4] = {words[0], words[1], words[2], words[3]};
  const unsigned b[2] = {words[4], words[5]};
  float sums[independent_sums][4] = {};
#pragma unroll 2
  for (int turn = 0; turn < turns; ++turn) {
#pragma unroll
    for (auto& each : sums) lf::detail::multiply_squares(values, each, a, b);
  }
  float total = 0;
  for (const auto& each : sums) total += each[0] + each[1] + each[2] + each[3];
  results[blockIdx.x * blockDim.x + threadIdx.x] = total;
#endif
}

void measure_mma(benchmark::State& state, int rounds) {
  const std::int64_t side = lf::device().sm_count > 32 ? 4096 : 2048;
  const lf::gemm_shape shape{turned, plain, side, side, side};
  const product<__half> matrices(shape);
  const lf::detail::gemm_job<__half> job = matrices.job(false);
  const auto choices = gemm_choices(job, lf::device());
  const auto best = std::find_if(choices.begin(), choices.end(), [](const auto& each) {
    return each.variant->needs == lf::detail::gemm_needs::aligned_inputs;
  });
  if (best == choices.end()) {
    state.SkipWithError("not built for sm_80 or later");
    return;
  }

  const int threads = 512 * lf::device().sm_count;
  const support::device_buffer<float> results(static_cast<std::size_t>(threads));
  const auto multiply = [&] { lf::throw_if_failed(best->submit(job, nullptr)); };
  const auto loop = [&] {
    lf::launch(multiply_in_a_loop, lf::cover(threads).block(256), nullptr, job.a.data,
               results.data());
  };
  matrices.check(best->variant->label.name, multiply);
  loop();
  std::vector<contender> contenders{{"tflops", multiply, {}}, {"mma_tflops", loop, {}}};
  time_in_turns(contenders, rounds);

  const double loop_operations = 2.0 * 16 * 8 * 16 * independent_sums * turns * threads / 32;
  state.counters["tflops"] = operations(shape) / median(contenders[0].seconds) / 1e12;
  state.counters["mma_tflops"] = loop_operations / median(contenders[1].seconds) / 1e12;
  state.SetIterationTime(median(contenders[0].seconds));
  state.SetLabel(lf::detail::text({best->variant->label.name, " at ", side, "^3"}));
}

}  // namespace

void register_gemm_mma(const settings& given) {
  if (lf::device().sm < 80) return;
  add_single_run("gemm_mma/half",
                 [=](benchmark::State& state) { measure_mma(state, given.rounds()); });
}
#else
void register_gemm_mma(const settings& /*given*/) {}
#endif

}  // namespace bench
