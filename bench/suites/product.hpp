// A batch of dense, random matrices and their products, for the GEMM suites.
#pragma once

#include <functional>
#include <launchfit/kernels/gemm.hpp>

#include "bench/harness/host_values.hpp"
#include "bench/harness/suites.hpp"
#include "kernels/gemm/arguments.hpp"
#include "kernels/gemm/choose.hpp"
#include "kernels/gemm/reference.hpp"
#include "support/random_fill.hpp"

namespace bench {

namespace lf = launchfit;

constexpr lf::transpose plain = lf::transpose::no;
constexpr lf::transpose turned = lf::transpose::yes;

inline double operations(const lf::gemm_shape& shape) {
  return 2 * static_cast<double>(shape.m * shape.n * shape.k * shape.batch);
}

/// Random in every bit of a float: short mantissas draw less power, and so run faster. It is in
/// [-1, 1), or else in [0, 1).
struct noise {
  bool is_positive = false;

  __host__ __device__ float operator()(std::int64_t index) const {
    const float value = support::random_at(3 * index) + support::random_at(3 * index + 1) / 256 +
                        support::random_at(3 * index + 2) / 65536;
    return is_positive ? (value + 1) / 2 : value;
  }
};

template <class T>
struct noise_filler {
  T* data;
  noise values;

  __device__ void operator()(std::int64_t i) const { lf::detail::round_to(data[i], values(i)); }
};

/// A, B and C are in one allocation.
template <class T>
class product {
 public:
  explicit product(const lf::gemm_shape& shape, noise values = {}, lf::real_of<T> alpha = 1)
      : shape_(shape),
        values_(values),
        alpha_(alpha),
        b_at_(padded(shape.m * shape.k * shape.batch)),
        c_at_(b_at_ + padded(shape.k * shape.n * shape.batch)),
        memory_(static_cast<std::size_t>(c_at_ + shape.m * shape.n * shape.batch)),
        workspace_(lf::gemm_workspace_bytes<T>(shape).value_or_throw()) {
    lf::for_each(c_at_, nullptr, noise_filler<T>{memory_.data(), values});
  }

  lf::detail::gemm_arguments<T> arguments() const {
    T* const first = memory_.data();
    return {shape_,
            alpha_,
            {first, lf::detail::size_of_a(shape_).rows, shape_.m * shape_.k},
            {first + b_at_, lf::detail::size_of_b(shape_).rows, shape_.k * shape_.n},
            0,
            {first + c_at_, shape_.m, shape_.m * shape_.n}};
  }

  lf::detail::gemm_job<T> job(bool with_workspace) const {
    lf::detail::gemm_job<T> whole = lf::detail::job_of(arguments());
    whole.partials = reinterpret_cast<lf::real_of<T>*>(workspace_.data());
    if (with_workspace)
      whole.room_for_partials =
          static_cast<std::int64_t>(workspace_.bytes() / sizeof *whole.partials);
    return whole;
  }

  void multiply(bool with_workspace, cudaStream_t stream = nullptr) const {
    const lf::detail::gemm_arguments<T> given = arguments();
    const auto call = [&](auto gemm, auto... last) {
      lf::throw_if_failed(gemm(shape_.op_a, shape_.op_b, shape_.m, shape_.n, shape_.k, alpha_,
                               given.a.data, given.a.ld, given.a.stride, given.b.data, given.b.ld,
                               given.b.stride, lf::real_of<T>{0}, given.c.data, given.c.ld,
                               given.c.stride, shape_.batch, last...));
    };
    if (!with_workspace) return call(lf::gemm_strided_batched<T>, stream);
    call([](auto... all) { return lf::gemm_with_workspace(all...); },
         lf::gemm_workspace{workspace_.data(), workspace_.bytes()}, stream);
  }

  /// Runs `run` on a fresh C, and calls `visit(element, reference)` for a few of its elements.
  template <class Visit>
  void sample_result(const std::function<void()>& run, Visit visit) const {
    const std::int64_t results = shape_.m * shape_.n * shape_.batch;
    support::check(
        cudaMemset(memory_.data() + c_at_, 0xFF, static_cast<std::size_t>(results) * sizeof(T)));
    run();
    for (int sample = 0; sample < 16; ++sample) {
      const std::int64_t at = sample_index(sample, results);
      if (references_.size() < 16) references_.push_back(reference_at(at));
      visit(element_of(memory_, c_at_ + at), references_[static_cast<std::size_t>(sample)]);
    }
  }

  void check(const std::string& who, const std::function<void()>& run) const {
    sample_result(run, [&](double element, const lf::detail::reference_sum& sum) {
      // The middle term leaves room for cuBLAS to round partial sums to T.
      const auto root_k = std::sqrt(static_cast<double>(shape_.k));
      check_result("an element from " + who, element, sum.value,
                   tolerance_of<T>() * (std::abs(sum.value) + root_k) +
                       tolerance_of<lf::real_of<T>>() * root_k * sum.magnitude);
    });
  }

 private:
  static std::int64_t padded(std::int64_t count) {
    return lf::detail::round_up<std::int64_t>(count, 256);
  }

  lf::detail::reference_sum reference_at(std::int64_t place) const {
    const std::int64_t k = shape_.k;
    const std::int64_t row = place % shape_.m;
    const std::int64_t column = place / shape_.m % shape_.n;
    const std::int64_t matrix = place / shape_.m / shape_.n;
    const std::int64_t first_a = matrix * shape_.m * k;
    const std::int64_t first_b = b_at_ + matrix * shape_.n * k;
    std::vector<T> a;
    std::vector<T> b;
    for (std::int64_t i = 0; i < k; ++i) {
      a.push_back(static_cast<T>(
          values_(first_a + (shape_.op_a == plain ? row + i * shape_.m : i + row * k))));
      b.push_back(static_cast<T>(
          values_(first_b + (shape_.op_b == plain ? i + column * k : column + i * shape_.n))));
    }
    return lf::detail::reference_gemm<T>(
        {{plain, plain, 1, 1, k}, alpha_, {a.data(), 1, 0}, {b.data(), k, 0}, 0, {nullptr, 1, 0}},
        0, 0, 0);
  }

  lf::gemm_shape shape_;
  noise values_;
  lf::real_of<T> alpha_;
  std::int64_t b_at_;
  std::int64_t c_at_;
  support::device_buffer<T> memory_;
  support::device_buffer<char> workspace_;
  mutable std::vector<lf::detail::reference_sum> references_;
};

}  // namespace bench
