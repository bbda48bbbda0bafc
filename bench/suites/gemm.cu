// GEMM beside cuBLAS. They take turns on the same random matrices, in back-to-back batches.
#include <launchfit/kernels/tune_gemm.hpp>

#include "bench/harness/cublas.hpp"
#include "bench/harness/emulation.hpp"
#include "bench/harness/replayed.hpp"
#include "bench/harness/summary.hpp"
#include "bench/harness/turns.hpp"
#include "bench/harness/wall_clock.hpp"
#include "bench/suites/product.hpp"

namespace bench {
namespace {

using lf::detail::text;

/// Halves every side until the matrices fit, and one product takes at most `max_seconds`.
template <class T>
lf::gemm_shape fitted(lf::gemm_shape shape, double max_seconds) {
  static const double seconds_per_operation = [] {
    const lf::gemm_shape probe_shape{plain, plain, 1024, 1024, 1024};
    const product<T> probe(probe_shape);
    probe.multiply(false);
    return gpu_timer().seconds([&] { probe.multiply(false); }) / operations(probe_shape);
  }();
  const auto bytes = [&] {
    return sizeof(T) * static_cast<std::size_t>(
                           (shape.m * shape.n + (shape.m + shape.n) * shape.k) * shape.batch);
  };
  while (shape.k > 64 && (bytes() > memory_budget_bytes() ||
                          operations(shape) * seconds_per_operation > max_seconds)) {
    shape = {shape.op_a, shape.op_b, shape.m / 2, (shape.n + 1) / 2, shape.k / 2, shape.batch};
  }
  return shape;
}

template <class T>
void measure(benchmark::State& state, const lf::gemm_shape& asked, const settings& given,
             std::vector<double>& ratios) {
  const lf::gemm_shape shape = fitted<T>(asked, given.is_long ? 1 : 0.1);
  const product<T> matrices(shape);
  const lf::detail::gemm_job<T> job = matrices.job(true);
  const std::vector<lf::detail::gemm_choice<T>> choices = promising_gemm_choices(job, lf::device());
  const int splits = choices.front().layout.splits;

  // cuBLAS cannot be held to a profile's limits. It has a workspace of its own.
  const bool has_rival = has_cublas && !is_emulated();
  std::vector<contender> contenders{{"tflops", [&] { matrices.multiply(true); }, {}}};
  if (has_rival)
    contenders.push_back({"cublas_tflops", [&] { cublas_gemm(matrices.arguments()); }, {}});
  if (splits > 1)
    contenders.push_back({"tflops_without_workspace", [&] { matrices.multiply(false); }, {}});
#if LAUNCHFIT_HAS_CAPTURE_MODES
  if (splits > 1 && has_rival) {
    const auto enqueue = [&](cudaStream_t stream) { matrices.multiply(false, stream); };
    contenders.push_back({"tflops_in_graph", replayed(enqueue), {}});
  }
#endif
  for (const auto& each : choices) {
    const auto run = [&] { lf::throw_if_failed(each.submit(job, nullptr)); };
    if (given.is_long) contenders.push_back({each.variant->label.name, run, {}});
  }
  for (const contender& each : contenders) matrices.check(each.counter, each.run);
  time_in_turns(contenders, given.rounds());

  for (const contender& each : contenders)
    state.counters[each.counter] = operations(shape) / median(each.seconds) / 1e12;
  state.SetIterationTime(median(contenders[0].seconds));
  state.SetLabel(text(
      {choices.front().variant->label.name, splits > 1 ? text({" in ", splits, " splits"}) : "",
       shape.k == asked.k ? "" : text({"; reduced to ", shape.m, "x", shape.n, "x", shape.k})}));
  if (!has_rival) return;
  ratios.push_back(median(contenders[1].seconds) / median(contenders[0].seconds));
  state.counters["share_of_cublas"] = ratios.back();
}

/// The host's time for a warm call, in batches with the queue drained between them.
void measure_host_cost(benchmark::State& state, const settings& given) {
  constexpr int calls = 32;
  const lf::gemm_shape shape{plain, plain, 64, 64, 64};
  const product<__half> matrices(shape);
  if (given.is_tuned) lf::throw_if_failed(lf::tune_gemm<__half>(shape));
  std::vector<contender> contenders{{"gemm_ns", [&] { matrices.multiply(false); }, {}}};
  if (has_cublas)
    contenders.push_back({"cublas_ns", [&] { cublas_gemm(matrices.arguments()); }, {}});
  for (const contender& each : contenders) matrices.check(each.counter, each.run);

  for (int round = 0; round < 500; ++round) {
    for (contender& each : contenders) {
      const double seconds = wall_seconds([&] {
        for (int call = 0; call < calls; ++call) each.run();
      });
      each.seconds.push_back(seconds / calls);
      support::check(cudaDeviceSynchronize());
    }
  }
  for (const contender& each : contenders)
    state.counters[each.counter] = 1e9 * median(each.seconds);
  state.SetIterationTime(median(contenders[0].seconds));
}

template <class T>
void register_group(const std::string& prefix, const std::vector<lf::gemm_shape>& shapes,
                    const settings& given, bool is_summed_up = true) {
  const auto ratios = std::make_shared<std::vector<double>>();
  for (const lf::gemm_shape& shape : shapes) {
    const std::string name =
        text({prefix, shape.m, "x", shape.n, "x", shape.k, "/", shape.op_a == plain ? "N" : "T",
              shape.op_b == plain ? "N" : "T", shape.batch > 1 ? text({"/", shape.batch}) : ""});
    add_single_run(name,
                   [=](benchmark::State& state) { measure<T>(state, shape, given, *ratios); });
  }
  if (is_summed_up && has_cublas && !is_emulated())
    add_summary(prefix + "summary", ratios, worst_is::least);
}

/// What `torch.nn.Linear` asks of BLAS for that many rows of input.
lf::gemm_shape linear(std::int64_t rows, std::int64_t outputs, std::int64_t inputs) {
  return {turned, plain, outputs, rows, inputs};
}

template <class T>
void register_type(const std::string& type, const settings& given) {
  // Three cubes, two of BERT's products, and one in which nothing is round.
  register_group<T>("gemm/" + type + "/",
                    {{plain, plain, 1024, 1024, 1024},
                     {plain, plain, 4096, 4096, 4096},
                     {plain, plain, 8192, 8192, 8192},
                     {plain, plain, 4096, 768, 768},
                     {plain, plain, 4096, 3072, 768},
                     {plain, plain, 1000, 1001, 999}},
                    given);
  register_group<T>("gemm/" + type + "/",
                    {{plain, turned, 4096, 4096, 4096},
                     {turned, plain, 4096, 4096, 4096},
                     {turned, turned, 4096, 4096, 4096}},
                    given, false);
  if (type != "float" && type != "half") return;

  // Language models at small batches, weight gradients, convolutions, and a vocabulary.
  register_group<T>("gemm_layers/" + type + "/",
                    {linear(1, 4096, 4096), linear(8, 11008, 4096), linear(32, 4096, 11008),
                     linear(128, 768, 3072), linear(197, 2304, 768), linear(64, 64, 65536),
                     linear(256, 2304, 50176), linear(12544, 64, 147), linear(512, 512, 512),
                     linear(2048, 50257, 768)},
                    given);
  // Gram matrices, and the gradients of small layers.
  register_group<T>("gemm_deep/" + type + "/",
                    {{turned, plain, 16, 16, 1000000},
                     {plain, turned, 32, 288, 401408},
                     {plain, turned, 128, 128, 100000},
                     {turned, plain, 200, 10, 60000},
                     {plain, plain, 256, 256, 16384},
                     {turned, plain, 48, 48, 20000, 4}},
                    given);
  if (type == "half") {
    register_group<T>("gemm_skinny/half/",
                      {linear(2, 14336, 4096),
                       linear(4, 4096, 14336),
                       linear(16, 4096, 4096),
                       linear(16, 32000, 2048),
                       linear(24, 6144, 4096),
                       linear(32, 1024, 4096),
                       linear(48, 5120, 5120),
                       linear(64, 4096, 4096),
                       linear(64, 13824, 5120),
                       linear(96, 3072, 1024),
                       linear(128, 4096, 4096),
                       linear(65536, 32, 512),
                       linear(100000, 16, 128),
                       {plain, plain, 4096, 16, 4096},
                       {plain, plain, 8192, 64, 2048},
                       {plain, plain, 32, 8192, 4096}},
                      given);
    // These had no say in the kernels or in their ranking.
    register_group<T>("gemm_held_out/half/",
                      {linear(12, 4608, 12288),
                       linear(40, 3328, 3328),
                       linear(56, 9728, 1792),
                       linear(64, 2688, 7168),
                       linear(77, 1664, 4352),
                       linear(88, 5376, 1344),
                       linear(120, 3200, 896),
                       linear(160, 1408, 5632),
                       linear(6272, 80, 320),
                       {plain, plain, 4864, 96, 2432},
                       {plain, turned, 2304, 56, 6400},
                       {plain, turned, 112, 3840, 2816}},
                      given);
  }
  register_group<T>("gemm_batches/" + type + "/",
                    {{plain, plain, 3, 3, 3, 65000},
                     {plain, plain, 8, 8, 8, 32768},
                     {turned, plain, 16, 16, 16, 8192},
                     {plain, plain, 32, 32, 32, 2048}},
                    given);
}

}  // namespace

void register_gemm(const settings& given) {
  if (!is_emulated())
    add_single_run("gemm_cost/half",
                   [=](benchmark::State& state) { measure_host_cost(state, given); });
  register_type<float>("float", given);
  register_type<double>("double", given);
  register_type<__half>("half", given);
#if LAUNCHFIT_HAS_BFLOAT16
  // cuBLAS has none before sm_80.
  if (lf::device().sm >= 80) register_type<__nv_bfloat16>("bfloat16", given);
#endif
}

}  // namespace bench
