#include <launchfit/kernels/reduce.hpp>
#include <limits>
#include <numeric>

#include "support/random_fill.hpp"
#include "tests/kernels/elements.hpp"

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

void softmax_on_host(double* row, std::size_t columns) {
  const double peak = *std::max_element(row, row + columns);
  std::transform(row, row + columns, row, [&](double value) { return std::exp(value - peak); });
  const double sum = std::accumulate(row, row + columns, 0.0);
  std::transform(row, row + columns, row, [&](double value) { return value / sum; });
}

}  // namespace

TEMPLATE_TEST_CASE("sum equals the host's", "[sanitize]", ELEMENT_TYPES) {
  NEED_GPU();
  const device_buffer<real_of<TestType>> workspace(lf::sum_workspace_size, 0xFF);
  for (const int count : {0, 1, 33, 4096, 4097, 100003, 5000011}) {
    CAPTURE(count);
    const device_buffer<TestType> input(static_cast<std::size_t>(count) + 1);
    const device_buffer<real_of<TestType>> total(1, 0xFF);
    support::fill_random(input);
    require_ok(lf::sum(input.data(), count, total.data(), workspace.data()));
    // Every partial sum is a small multiple of 1/128, so no order of adding rounds.
    double expected = 0;
    for (int i = 0; i < count; ++i) expected += support::random_at(i);
    CHECK(total.to_host()[0] == expected);
  }
}

TEMPLATE_TEST_CASE("softmax equals the host's at every block size", "[sanitize]", ELEMENT_TYPES) {
  NEED_GPU();
  constexpr int rows = 5;
  for (const int columns : {1, 31, 1000, 1025, 4100, 20001}) {
    CAPTURE(columns);
    const auto width = static_cast<std::size_t>(columns);
    std::vector<double> values(rows * width);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = 4 * support::random_at(static_cast<std::int64_t>(i));
      if (i / width == 1) values[i] *= 256;                                 // exp() would overflow.
      if (i / width == 2 && i % width != width - 1) values[i] = -infinity;  // A masked row.
    }
    const device_buffer<TestType> matrix(stored_as<TestType>(values));
    require_ok(lf::softmax_rows(matrix.data(), matrix.data(), rows, columns));

    const std::vector<double> actual = as_doubles(matrix.to_host());
    for (std::size_t row = 0; row < rows; ++row) softmax_on_host(&values[row * width], width);
    const double relative = rounding_of<TestType>() + 200 * rounding_of<real_of<TestType>>();
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double tolerance = relative * values[i] + (sizeof(TestType) == 2 ? 6e-8 : 1e-20);
      const bool near = std::abs(actual[i] - values[i]) <= tolerance;
      if (!near) FAIL("at " << i << ": " << actual[i] << " for " << values[i]);
    }
  }
}

TEST_CASE("softmax takes more rows than a grid's y or z could hold") {
  NEED_GPU();
  const device_buffer<float> zeros(std::size_t{70000} * 4);
  const device_buffer<float> output(zeros.size(), 0xFF);
  require_ok(lf::softmax_rows(zeros.data(), output.data(), 70000, 4));
  CHECK(all_equal(output.to_host(), 0.25F));
}

TEST_CASE("sum and softmax refuse bad arguments by name") {
  float value = 0;
  const lf::reason bad = lf::reason::invalid_argument;
  check_refused(lf::sum(&value, -1, &value, &value), bad, {"count is -1"});
  check_refused(lf::sum<float>(nullptr, 1, &value, &value), bad, {"input"});
  check_refused(lf::sum(&value, 1, nullptr, &value), bad, {"total"});
  check_refused(lf::sum(&value, 1, &value, nullptr), bad, {"workspace"});
  check_refused(lf::softmax_rows(&value, &value, -1, 1), bad, {"rows is -1"});
  check_refused(lf::softmax_rows(&value, &value, 1, -1), bad, {"columns is -1"});
  check_refused(lf::softmax_rows(nullptr, &value, 1, 1), bad, {"input"});
  check_refused(lf::softmax_rows<float>(&value, nullptr, 1, 1), bad, {"output"});
  require_ok(lf::softmax_rows<float>(nullptr, nullptr, 0, 7));
}
