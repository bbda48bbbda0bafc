// These run on a GPU, and also on the simulated one.
#include <launchfit/kernels/reduce.hpp>
#include <numeric>

#include "tests/kernels/elements.hpp"
#include "tests/kernels/softmax_case.hpp"
#include "tests/kernels/softmax_shapes.hpp"

TEMPLATE_TEST_CASE("sum equals the host's, at any alignment", "[sanitize][reduce]", ELEMENT_TYPES) {
  NEED_GPU();
  const device_buffer<real_of<TestType>> workspace(lf::sum_workspace_size, 0xFF);
  for (const std::size_t count : {0U, 1U, 33U, 4096U, 16385U, 100003U}) {
    for (const std::size_t offset : {0U, 1U}) {
      CAPTURE(count, offset);
      // Every partial sum is a small multiple of 1/128, so no order of adding rounds.
      const std::vector<double> values = exact_values(offset + std::max<std::size_t>(count, 1));
      const device_buffer<TestType> input(stored_as<TestType>(values));
      const device_buffer<real_of<TestType>> total(1, 0xFF);
      require_ok(lf::sum(input.data() + offset, static_cast<std::int64_t>(count), total.data(),
                         workspace.data()));
      CHECK(total.to_host()[0] == std::accumulate(&values[offset], &values[offset] + count, 0.0));
    }
  }
}

TEST_CASE("the sum's bits do not depend on where the input lies") {
  NEED_GPU();
  std::vector<float> values(50001);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::sin(static_cast<float>(i));
  const device_buffer<float> aligned(values);
  values.insert(values.begin(), 0);
  const device_buffer<float> shifted(values);
  const device_buffer<float> workspace(lf::sum_workspace_size);
  const device_buffer<float> totals(2);
  require_ok(lf::sum(aligned.data(), 50001, totals.data(), workspace.data()));
  require_ok(lf::sum(shifted.data() + 1, 50001, totals.data() + 1, workspace.data()));
  CHECK(totals.to_host()[0] == totals.to_host()[1]);
}

TEMPLATE_TEST_CASE("softmax equals the host's at every length of row", "[sanitize][reduce]",
                   ELEMENT_TYPES) {
  NEED_GPU();
  for (const softmax_shape shape : softmax_shapes()) {
    CAPTURE(shape.rows, shape.columns);
    const softmax_case<TestType> rows(shape.rows, shape.columns);
    rows.check_in_place(0);
    if (shape.columns % 2 == 1) rows.check_apart(1, 2);
    if (shape.columns % 64 == 0) rows.check_apart(0, 1);
  }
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
  check_refused(lf::softmax_rows(&value, &value, INT64_MAX, 2), bad, {"2^48"});
  check_refused(lf::softmax_rows(nullptr, &value, 1, 1), bad, {"input"});
  check_refused(lf::softmax_rows<float>(&value, nullptr, 1, 1), bad, {"output"});
  require_ok(lf::softmax_rows<float>(nullptr, nullptr, 0, 7));
}
