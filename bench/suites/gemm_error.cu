// The error of a long product beside cuBLAS's. The terms are all positive, so errors do not cancel.
#include "bench/harness/cublas.hpp"
#include "bench/harness/emulation.hpp"
#include "bench/suites/product.hpp"

namespace bench {
namespace {

template <class T>
void measure_error(benchmark::State& state, std::int64_t k) {
  constexpr std::int64_t side = 16;
  if (2 * side * static_cast<std::size_t>(k) * sizeof(T) > memory_budget_bytes()) {
    skip_for_memory(state);
    return;
  }
  // The scale keeps the result within half's range.
  const product<T> matrices({turned, plain, side, side, k}, noise{true}, 1.0F / 1024);
  const auto error_of = [&](const std::function<void()>& run) {
    double worst = 0;
    matrices.sample_result(run, [&](double element, const lf::detail::reference_sum& sum) {
      check_result("an element", element, sum.value, sum.value / 10);
      worst = std::max(worst, std::abs(element / sum.value - 1));
    });
    return worst;
  };

  double worst_variant = 0;
  for (const bool with_workspace : {false, true}) {
    const lf::detail::gemm_job<T> job = matrices.job(with_workspace);
    for (const auto& each : gemm_choices(job, lf::device())) {
      const double error = error_of([&] { lf::throw_if_failed(each.submit(job, nullptr)); });
      worst_variant = std::max(worst_variant, error);
    }
  }
  state.counters["error"] = error_of([&] { matrices.multiply(false); });
  state.counters["worst_variant_error"] = worst_variant;
  if (has_cublas && !is_emulated())
    state.counters["cublas_error"] = error_of([&] { cublas_gemm(matrices.arguments()); });
}

template <class T>
void add_type(const char* type, std::int64_t k) {
  add_single_run(lf::detail::text({"gemm_error/", type, "/", k}),
                 [=](benchmark::State& state) { measure_error<T>(state, k); });
}

}  // namespace

void register_gemm_error() {
  add_type<float>("float", 1 << 20);
  add_type<double>("double", 1 << 20);
  add_type<__half>("half", 1 << 22);
#if LAUNCHFIT_HAS_BFLOAT16
  if (lf::device().sm >= 80) add_type<__nv_bfloat16>("bfloat16", 1 << 22);
#endif
}

}  // namespace bench
