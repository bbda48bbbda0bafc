// A matrix with every awkward kind of row, and its softmax on the host.
#pragma once

#include <launchfit/kernels/reduce.hpp>
#include <limits>
#include <numeric>

#include "tests/kernels/elements.hpp"

template <class T>
class softmax_case {
 public:
  softmax_case(int rows, int columns)
      : rows_(rows), columns_(columns), values_(exact_values(std::size_t{1} * rows * columns)) {
    for (int row = 0; row < rows; ++row) make_awkward(&values_[start_of(row)], row % 7);
    expected_ = values_;
    for (int row = 0; row < rows; ++row) softmax_on_host(&expected_[start_of(row)]);
  }

  /// Offsets are in elements from an aligned address.
  void check_in_place(std::size_t offset) const {
    const device_buffer<T> matrix(stored_as<T>(padded(values_, offset)));
    require_ok(lf::softmax_rows(matrix.data() + offset, matrix.data() + offset, rows_, columns_));
    compare(matrix, offset);
  }

  void check_apart(std::size_t input_offset, std::size_t output_offset) const {
    const device_buffer<T> input(stored_as<T>(padded(values_, input_offset)));
    const device_buffer<T> output(
        stored_as<T>(padded(std::vector<double>(values_.size(), 7), output_offset)));
    require_ok(lf::softmax_rows(input.data() + input_offset, output.data() + output_offset, rows_,
                                columns_));
    compare(output, output_offset);
  }

 private:
  std::size_t start_of(int row) const { return std::size_t{1} * row * columns_; }

  /// A stray read of the padding would dominate a row.
  static std::vector<double> padded(std::vector<double> values, std::size_t before) {
    values.insert(values.begin(), before, 4096);
    values.push_back(4096);
    return values;
  }

  void make_awkward(double* row, int kind) const {
    const double infinity = std::numeric_limits<double>::infinity();
    const double scale = kind == 1 ? 1024 : 4;  // The larger would overflow exp().
    std::transform(row, row + columns_, row, [&](double value) { return value * scale; });
    if (kind == 2) std::fill_n(row, columns_ - 1, -infinity);
    if (kind == 3) row[columns_ / 2] = infinity;
    if (kind == 4) row[0] = NAN;
    if (kind == 5) std::fill_n(row, columns_, -infinity);
  }

  /// As in PyTorch, the last three kinds of row become all NaNs.
  void softmax_on_host(double* row) const {
    double* const end = row + columns_;
    const double peak = *std::max_element(row, end);
    std::transform(row, end, row, [&](double value) { return std::exp(value - peak); });
    const auto sum = static_cast<double>(std::accumulate(row, end, 0.0L));
    std::transform(row, end, row, [&](double value) { return value / sum; });
  }

  void compare(const device_buffer<T>& output, std::size_t offset) const {
    const std::vector<double> actual = as_doubles(output.to_host());
    const std::vector<double> expected = padded(expected_, offset);
    const double relative = rounding_of<T>() + 200 * rounding_of<real_of<T>>();
    for (std::size_t i = 0; i < actual.size(); ++i) {
      const double tolerance = relative * expected[i] + (sizeof(T) == 2 ? 6e-8 : 1e-20);
      const bool right = std::isnan(expected[i]) ? std::isnan(actual[i])
                                                 : std::abs(actual[i] - expected[i]) <= tolerance;
      if (!right) FAIL("at " << i << ": " << actual[i] << " for " << expected[i]);
    }
  }

  int rows_;
  int columns_;
  std::vector<double> values_;
  std::vector<double> expected_;
};
