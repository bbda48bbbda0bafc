// A product with random matrices, and its reference. Every byte outside the matrices is a NaN's, so
// a stray read spoils the result, and a stray write shows.
#pragma once

#include <cstring>
#include <random>

#include "kernels/gemm/arguments.hpp"
#include "kernels/gemm/reference.hpp"
#include "tests/kernels/elements.hpp"
#include "tests/kernels/transposes.hpp"

/// How a batch lies in its allocation, in elements.
struct placement {
  std::int64_t offset = 0;
  std::int64_t ld_multiple = 1;
  std::int64_t padding = 0;  ///< After each column.
  bool shared = false;       ///< One matrix for the whole batch.
};

template <class T>
class placed_matrices {
 public:
  placed_matrices(lf::detail::stored_size size, std::int64_t batch, const placement& where,
                  bool filled, unsigned seed)
      : offset_(where.offset),
        ld_(lf::detail::round_up(std::max<std::int64_t>(size.rows, 1), where.ld_multiple) +
            where.padding),
        stride_(where.shared ? 0 : ld_ * size.columns + where.padding),
        host(index(size.rows, std::max<std::int64_t>(size.columns - 1, 0), batch - 1) +
             (size.rows * size.columns == 0 ? 1 : 0)) {
    std::memset(static_cast<void*>(host.data()), 0xFF, host.size() * sizeof(T));
    std::minstd_rand random(seed);
    std::uniform_real_distribution<double> any(-1, 1);
    for (std::int64_t matrix = 0; filled && matrix < batch; ++matrix) {
      for (std::int64_t column = 0; column < size.columns; ++column) {
        for (std::int64_t row = 0; row < size.rows; ++row)
          host[index(row, column, matrix)] = from_double<T>(any(random));
      }
    }
  }

  std::size_t index(std::int64_t row, std::int64_t column, std::int64_t matrix) const {
    return static_cast<std::size_t>(offset_ + matrix * stride_ + column * ld_ + row);
  }

  template <class Element>
  lf::detail::matrices<Element> at(Element* allocation) const {
    return {allocation + offset_, ld_, stride_};
  }

 private:
  std::int64_t offset_;
  std::int64_t ld_;
  std::int64_t stride_;

 public:
  std::vector<T> host;
};

template <class T>
class gemm_case {
 public:
  using arguments = lf::detail::gemm_arguments<T>;

  /// What the product must not read is left as NaNs.
  explicit gemm_case(const lf::gemm_shape& shape, real_of<T> alpha = 1, real_of<T> beta = 0,
                     const placement& a = {}, const placement& b = {}, const placement& c = {})
      : shape_(shape),
        alpha_(alpha),
        beta_(beta),
        a_(lf::detail::size_of_a(shape), shape.batch, a, alpha != 0, 1),
        b_(lf::detail::size_of_b(shape), shape.batch, b, alpha != 0, 2),
        c_({shape.m, shape.n}, shape.batch, c, beta != 0, 3),
        device_a_(a_.host),
        device_b_(b_.host),
        expected_(c_.host.size(), {0, -1}) {
    const std::vector<double> wide_a = as_doubles(a_.host);
    const std::vector<double> wide_b = as_doubles(b_.host);
    std::vector<double> wide_c = as_doubles(c_.host);
    const lf::detail::gemm_arguments<double> wide{
        shape, alpha, a_.at(wide_a.data()), b_.at(wide_b.data()), beta, c_.at(wide_c.data())};
    for (std::int64_t matrix = 0; matrix < shape.batch; ++matrix) {
      for (std::int64_t column = 0; column < shape.n; ++column) {
        for (std::int64_t row = 0; row < shape.m; ++row)
          expected_[c_.index(row, column, matrix)] = reference_gemm(wide, row, column, matrix);
      }
    }
  }

  /// Calls `run(arguments)` on a fresh C.
  template <class Run>
  void check(Run run) const {
    const device_buffer<T> c(c_.host);
    require_ok(run(with_result_in(c)));
    const std::vector<T> result = c.to_host();
    const double per_term = 2 * rounding_of<real_of<T>>() * static_cast<double>(shape_.k + 4);
    for (std::size_t i = 0; i < result.size(); ++i) {
      const lf::detail::reference_sum& sum = expected_[i];
      const bool outside = sum.magnitude < 0;
      const double allowed =
          rounding_of<T>() * (std::abs(sum.value) + 1e-3) + per_term * sum.magnitude;
      if (outside ? is_untouched(result[i])
                  : std::abs(to_double(result[i]) - sum.value) <= allowed) {
        continue;
      }
      FAIL("element " << i << (outside ? ", outside C," : "") << " is " << to_double(result[i])
                      << ", not " << sum.value);
    }
  }

  void check_public_call() const {
    check([](const arguments& given) { return call_gemm(given, nullptr); });
  }

  arguments with_result_in(const device_buffer<T>& c) const {
    return {shape_,
            alpha_,
            a_.template at<const T>(device_a_.data()),
            b_.template at<const T>(device_b_.data()),
            beta_,
            c_.at(c.data())};
  }

  static lf::status call_gemm(const arguments& given, cudaStream_t stream,
                              const lf::gemm_workspace& workspace = {}) {
    const lf::gemm_shape& size = given.shape;
    const auto call = [&](auto function, auto... last) {
      return function(size.op_a, size.op_b, size.m, size.n, size.k, given.alpha, given.a.data,
                      given.a.ld, given.a.stride, given.b.data, given.b.ld, given.b.stride,
                      given.beta, given.c.data, given.c.ld, given.c.stride, size.batch, last...);
    };
    if (workspace.bytes == 0) return call(lf::gemm_strided_batched<T>, stream);
    return call([](auto... all) { return lf::gemm_with_workspace(all...); }, workspace, stream);
  }

 private:
  static bool is_untouched(const T& element) {
    const auto* const bytes = reinterpret_cast<const unsigned char*>(&element);
    return std::count(bytes, bytes + sizeof(T), 0xFF) == sizeof(T);
  }

  lf::gemm_shape shape_;
  real_of<T> alpha_;
  real_of<T> beta_;
  placed_matrices<T> a_;
  placed_matrices<T> b_;
  placed_matrices<T> c_;
  device_buffer<T> device_a_;
  device_buffer<T> device_b_;
  std::vector<lf::detail::reference_sum> expected_;  ///< With a negative magnitude outside C.
};
