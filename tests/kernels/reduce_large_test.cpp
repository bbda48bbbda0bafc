// What the simulated GPU is too slow for, or does not have.
#include "tests/gpu/capture.hpp"
#include "tests/kernels/softmax_case.hpp"

TEST_CASE("20 million ones add up to 20 million") {
  NEED_GPU_BYTES(std::size_t{1} << 27U);
  const device_buffer<float> ones(std::vector<float>(20000000, 1));
  const device_buffer<float> workspace(lf::sum_workspace_size, 0xFF);
  const device_buffer<float> total(1);
  require_ok(lf::sum(ones.data(), 20000000, total.data(), workspace.data()));
  CHECK(total.to_host()[0] == 20000000);
}

TEMPLATE_TEST_CASE("softmax takes many rows, and rows longer than shared memory", "", float,
                   __half) {
  NEED_GPU_BYTES(std::size_t{1} << 28U);
  for (const auto& shape : {std::make_pair(70000, 8), {140, 150001}, {7, 3000001}}) {
    CAPTURE(shape.first, shape.second);
    softmax_case<TestType>(shape.first, shape.second).check_in_place(0);
  }
}

TEST_CASE("a row may have more than 2^31 columns") {
  constexpr std::size_t columns = (std::size_t{1} << 31U) + 5;
  NEED_GPU_BYTES(4 * columns);
  const device_buffer<float> row(columns);
  const float peak = std::log(static_cast<float>(columns));
  support::check(cudaMemcpy(row.data() + columns - 2, &peak, sizeof peak, cudaMemcpyHostToDevice));
  require_ok(lf::softmax_rows(row.data(), row.data(), 1, columns));
  CHECK(row.to_host(columns - 2, 1)[0] == Approx(0.5).epsilon(1e-3));
  CHECK(row.to_host(columns / 3, 1)[0] == Approx(0.5 / columns).epsilon(1e-3));
}

#if LAUNCHFIT_HAS_CAPTURE_MODES
TEST_CASE("a softmax that spreads its row, and the sum of that, can be captured in a graph") {
  NEED_GPU();
  constexpr int columns = 1 << 20;
  const device_buffer<float> input(columns);
  const device_buffer<float> output(columns, 0xFF);
  const device_buffer<float> workspace(lf::sum_workspace_size, 0xFF);
  const device_buffer<float> total(1);
  cudaStream_t stream = nullptr;
  support::check(cudaStreamCreate(&stream));
  captured_graph(stream, [&] {
    require_ok(lf::softmax_rows(input.data(), output.data(), 1, columns, stream));
    require_ok(lf::sum(output.data(), columns, total.data(), workspace.data(), stream));
  }).replay(2);
  CHECK(total.to_host()[0] == 1);
  support::check(cudaStreamDestroy(stream));
}
#endif
