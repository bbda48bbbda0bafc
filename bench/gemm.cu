// GEMM beside cuBLAS. They take turns on the same random matrices, in back-to-back batches.
#include <chrono>
#include <launchfit/kernels/tune_gemm.hpp>

#include "bench/cublas.hpp"
#include "bench/emulation.hpp"
#include "bench/gpu_timer.hpp"
#include "bench/host_values.hpp"
#include "bench/summary.hpp"
#include "kernels/gemm/arguments.hpp"
#include "kernels/gemm/choose.hpp"
#include "kernels/gemm/reference.hpp"
#include "support/random_fill.hpp"

namespace bench {
namespace {

namespace lf = launchfit;
using lf::detail::text;

constexpr lf::transpose plain = lf::transpose::no;
constexpr lf::transpose turned = lf::transpose::yes;

/// Random in every bit of a float: short mantissas draw less power, and so run faster.
__host__ __device__ float noise_at(std::int64_t index) {
  return support::random_at(3 * index) + support::random_at(3 * index + 1) / 256 +
         support::random_at(3 * index + 2) / 65536;
}

template <class T>
struct noise_filler {
  T* data;

  __device__ void operator()(std::int64_t i) const { lf::detail::round_to(data[i], noise_at(i)); }
};

/// Dense A, B and C, in one allocation.
template <class T>
class product {
 public:
  explicit product(const lf::gemm_shape& shape)
      : shape_(shape),
        b_at_(padded(shape.m * shape.k)),
        c_at_(b_at_ + padded(shape.k * shape.n)),
        memory_(static_cast<std::size_t>(c_at_ + shape.m * shape.n)) {
    lf::for_each(c_at_, nullptr, noise_filler<T>{memory_.data()});
  }

  lf::detail::gemm_arguments<T> arguments() const {
    T* const first = memory_.data();
    return {shape_,
            1,
            {first, lf::detail::size_of_a(shape_).rows, 0},
            {first + b_at_, lf::detail::size_of_b(shape_).rows, 0},
            0,
            {first + c_at_, shape_.m, 0}};
  }

  void multiply() const {
    const lf::detail::gemm_arguments<T> given = arguments();
    lf::throw_if_failed(lf::gemm(shape_.op_a, shape_.op_b, shape_.m, shape_.n, shape_.k, 1,
                                 given.a.data, given.a.ld, given.b.data, given.b.ld, 0,
                                 given.c.data, given.c.ld));
  }

  void check(const std::string& who, const std::function<void()>& run) const {
    const auto results = static_cast<std::size_t>(shape_.m * shape_.n);
    support::check(cudaMemset(memory_.data() + c_at_, 0xFF, results * sizeof(T)));
    run();
    for (int sample = 0; sample < 16; ++sample) {
      const std::int64_t row = sample_index(sample, shape_.m);
      const std::int64_t column = sample_index(7 * sample, shape_.n);
      const lf::detail::reference_sum sum = reference_at(row, column);
      // The middle term leaves room for cuBLAS to round partial sums to T.
      const auto root_k = std::sqrt(static_cast<double>(shape_.k));
      check_result("an element from " + who, element_of(memory_, c_at_ + column * shape_.m + row),
                   sum.value,
                   tolerance_of<T>() * (std::abs(sum.value) + root_k) +
                       tolerance_of<lf::real_of<T>>() * root_k * sum.magnitude);
    }
  }

 private:
  static std::int64_t padded(std::int64_t count) {
    return lf::detail::round_up<std::int64_t>(count, 256);
  }

  lf::detail::reference_sum reference_at(std::int64_t row, std::int64_t column) const {
    const std::int64_t k = shape_.k;
    std::vector<T> a;
    std::vector<T> b;
    for (std::int64_t i = 0; i < k; ++i) {
      a.push_back(
          static_cast<T>(noise_at(shape_.op_a == plain ? row + i * shape_.m : i + row * k)));
      b.push_back(static_cast<T>(
          noise_at(b_at_ + (shape_.op_b == plain ? i + column * k : column + i * shape_.n))));
    }
    return lf::detail::reference_gemm<T>(
        {{plain, plain, 1, 1, k}, 1, {a.data(), 1, 0}, {b.data(), k, 0}, 0, {nullptr, 1, 0}}, 0, 0,
        0);
  }

  lf::gemm_shape shape_;
  std::int64_t b_at_;
  std::int64_t c_at_;
  support::device_buffer<T> memory_;
};

double operations(const lf::gemm_shape& shape) {
  return 2 * static_cast<double>(shape.m * shape.n * shape.k);
}

/// Halves every side until the matrices fit, and one product takes at most `most_seconds`.
template <class T>
lf::gemm_shape fitted(lf::gemm_shape shape, double most_seconds) {
  static const double seconds_per_operation = [] {
    const lf::gemm_shape probe_shape{plain, plain, 1024, 1024, 1024};
    const product<T> probe(probe_shape);
    probe.multiply();
    return gpu_timer().seconds([&] { probe.multiply(); }) / operations(probe_shape);
  }();
  const auto bytes = [&] {
    return sizeof(T) * static_cast<std::size_t>(shape.m * shape.n + (shape.m + shape.n) * shape.k);
  };
  while (shape.k > 64 && (bytes() > memory_budget_bytes() ||
                          operations(shape) * seconds_per_operation > most_seconds)) {
    shape = {shape.op_a, shape.op_b, shape.m / 2, shape.n / 2, shape.k / 2};
  }
  return shape;
}

struct contender {
  std::string counter;
  std::function<void()> run;
  std::vector<double> seconds;
};

template <class T>
void measure(benchmark::State& state, const lf::gemm_shape& asked, const settings& given,
             std::vector<double>& ratios) {
  const lf::gemm_shape shape = fitted<T>(asked, given.is_long ? 1 : 0.1);
  const product<T> matrices(shape);
  const lf::detail::gemm_job<T> job = lf::detail::job_of(matrices.arguments());
  const std::vector<lf::detail::gemm_choice<T>> choices = gemm_choices(job, lf::device());

  // cuBLAS cannot be held to a profile's limits.
  const bool has_rival = has_cublas && !is_emulated();
  std::vector<contender> field{{"tflops", [&] { matrices.multiply(); }, {}}};
  if (has_rival) field.push_back({"cublas_tflops", [&] { cublas_gemm(matrices.arguments()); }, {}});
  for (std::size_t i = 0; given.is_long && i < choices.size(); ++i) {
    const auto run = [&, i] { lf::throw_if_failed(choices[i].submit(job, nullptr)); };
    field.push_back({choices[i].variant->name, run, {}});
  }
  for (const contender& each : field) matrices.check(each.counter, each.run);

  const gpu_timer timer;
  for (int round = 0; round < given.rounds(); ++round) {
    for (std::size_t turn = 0; turn < field.size(); ++turn) {
      contender& next = field[(turn + static_cast<std::size_t>(round)) % field.size()];
      const double once = next.seconds.empty() ? timer.seconds(next.run) : next.seconds.back();
      next.seconds.push_back(
          timer.seconds(next.run, 1 + static_cast<int>(2e-3 / std::max(once, 1e-4))));
    }
  }

  for (const contender& each : field)
    state.counters[each.counter] = operations(shape) / median(each.seconds) / 1e12;
  state.SetIterationTime(median(field[0].seconds));
  state.SetLabel(text(
      {choices.front().variant->name,
       shape.k == asked.k ? "" : text({"; reduced to ", shape.m, "x", shape.n, "x", shape.k})}));
  if (!has_rival) return;
  ratios.push_back(median(field[1].seconds) / median(field[0].seconds));
  state.counters["share_of_cublas"] = ratios.back();
}

/// The host's time for a warm call, in batches with the queue drained between them.
void measure_host_cost(benchmark::State& state, const settings& given) {
  constexpr int calls = 32;
  const lf::gemm_shape shape{plain, plain, 64, 64, 64};
  const product<__half> matrices(shape);
  if (given.is_tuned) lf::throw_if_failed(lf::tune_gemm<__half>(shape));
  std::vector<contender> field{{"gemm_ns", [&] { matrices.multiply(); }, {}}};
  if (has_cublas) field.push_back({"cublas_ns", [&] { cublas_gemm(matrices.arguments()); }, {}});
  for (const contender& each : field) matrices.check(each.counter, each.run);

  for (int round = 0; round < 500; ++round) {
    for (contender& each : field) {
      const auto start = std::chrono::steady_clock::now();
      for (int call = 0; call < calls; ++call) each.run();
      const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
      each.seconds.push_back(took.count() / calls);
      support::check(cudaDeviceSynchronize());
    }
  }
  for (const contender& each : field) state.counters[each.counter] = 1e9 * median(each.seconds);
  state.SetIterationTime(median(field[0].seconds));
}

template <class T>
void register_type(const char* type, const settings& given) {
  const auto add = [&](const lf::gemm_shape& shape, const figures& ratios) {
    const std::string name =
        text({"gemm/", type, "/", shape.m, "x", shape.n, "x", shape.k, "/",
              shape.op_a == plain ? "N" : "T", shape.op_b == plain ? "N" : "T"});
    add_single_run(name,
                   [=](benchmark::State& state) { measure<T>(state, shape, given, *ratios); });
  };
  // Three cubes, two of BERT's products, and one in which nothing is round.
  const std::int64_t sizes[][3] = {{1024, 1024, 1024}, {4096, 4096, 4096}, {8192, 8192, 8192},
                                   {4096, 768, 768},   {4096, 3072, 768},  {1000, 1001, 999}};
  const auto ratios = std::make_shared<std::vector<double>>();
  for (const auto& size : sizes) add({plain, plain, size[0], size[1], size[2]}, ratios);
  if (has_cublas && !is_emulated())
    add_summary(text({"gemm/", type, "/summary"}), ratios, worst_is::least);

  const auto apart = std::make_shared<std::vector<double>>();
  add({plain, turned, 4096, 4096, 4096}, apart);
  add({turned, plain, 4096, 4096, 4096}, apart);
  add({turned, turned, 4096, 4096, 4096}, apart);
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
