// Values that can be worked out by hand.
#include <cstring>
#include <launchfit/kernels/upsample.hpp>
#include <limits>

#include "support/random_fill.hpp"
#include "tests/gpu/capture.hpp"
#include "tests/kernels/elements.hpp"

namespace {

template <class T = float>
std::vector<double> resampled(const std::vector<double>& input, lf::nchw from, lf::nchw to,
                              const lf::upsample_options& options = {}) {
  const device_buffer<T> in(stored_as<T>(input));
  const device_buffer<T> out(count(to), 0xFF);
  require_ok(
      lf::upsample_bilinear(lf::planar(in.data(), from), lf::planar(out.data(), to), options));
  return as_doubles(out.to_host());
}

void check_near(const std::vector<double>& actual, const std::vector<double>& expected) {
  REQUIRE(actual.size() == expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) CHECK(std::abs(actual[i] - expected[i]) < 1e-4);
}

template <class T>
std::vector<lf::tensor_view<T> (*)(T*, lf::nchw)> both_layouts() {
  return {lf::planar<T>, lf::channels_last<T>};
}

}  // namespace

TEST_CASE("upsampling gives PyTorch's values") {
  NEED_GPU();
  const std::vector<double> ramp{0, 1, 2, 3};
  const lf::nchw row{1, 1, 1, 4};
  check_near(resampled(ramp, row, {1, 1, 1, 8}), {0, 0.25, 0.75, 1.25, 1.75, 2.25, 2.75, 3});
  check_near(resampled(ramp, row, {1, 1, 1, 6}), {0, 0.5, 1.1667, 1.8333, 2.5, 3});
  check_near(resampled(ramp, row, lf::scaled_size(row, 1, 1.6).value(), {false, 1, 1.6}),
             {0, 0.4375, 1.0625, 1.6875, 2.3125, 2.9375});
  check_near(resampled(ramp, row, {1, 1, 1, 7}, {true, 1, 1.6}), {0, 0.5, 1, 1.5, 2, 2.5, 3});
  check_near(resampled({1, 2, 3, 4}, {1, 1, 2, 2}, {1, 1, 1, 1}), {2.5});
  check_near(resampled({1, 2, 3, 4}, {1, 1, 2, 2}, {1, 1, 1, 1}, {true, {}, {}}), {1});
}

TEST_CASE("unchanged sizes copy, whatever the scale, and infinities stay where they are") {
  NEED_GPU();
  const std::vector<double> values{1, std::numeric_limits<double>::infinity(), 3, 4};
  CHECK(resampled(values, {1, 1, 2, 2}, {1, 1, 2, 2}, {false, 1.3, 1.3}) == values);
}

TEST_CASE("70000 planes of one pixel each keep their own value") {
  NEED_GPU();
  std::vector<double> input;
  std::vector<double> expected;
  for (int plane = 0; plane < 70000; ++plane) {
    input.push_back(static_cast<float>(plane) * 0.1F);
    expected.insert(expected.end(), 9, input.back());
  }
  CHECK((resampled(input, {700, 100, 1, 1}, {700, 100, 3, 3}) == expected));
}

TEMPLATE_TEST_CASE("backward of ones at 32x gives 1024", "", ELEMENT_TYPES) {
  NEED_GPU();
  const lf::nchw small{2, 8, 5, 6};
  const lf::nchw large{2, 8, 160, 192};
  const device_buffer<TestType> ones(stored_as<TestType>(std::vector<double>(count(large), 1)));
  for (const auto view : both_layouts<TestType>()) {
    const device_buffer<TestType> gradient(count(small), 0xFF);
    require_ok(
        lf::upsample_bilinear_backward(view(ones.data(), large), view(gradient.data(), small)));
    CHECK(all_equal(as_doubles(gradient.to_host()), 1024.0));
  }
}

TEST_CASE("backward gives the same bits in 100 runs", "[same-bits]") {
  NEED_GPU();
  const lf::nchw large{2, 4, 211, 307};
  const device_buffer<float> upstream(count(large));
  support::fill_random(upstream);
  for (const lf::nchw small :
       {lf::nchw{2, 4, 1, 1}, lf::nchw{2, 4, 30, 31}, lf::nchw{2, 4, 150, 200}}) {
    for (const auto view : both_layouts<float>()) {
      const device_buffer<float> gradient(count(small));
      std::vector<float> first;
      for (int run = 0; run < 100; ++run) {
        require_ok(lf::upsample_bilinear_backward(view(upstream.data(), large),
                                                  view(gradient.data(), small)));
        const std::vector<float> bits = gradient.to_host();
        if (run == 0) first = bits;
        REQUIRE(std::memcmp(bits.data(), first.data(), gradient.bytes()) == 0);
      }
    }
  }
}

#if LAUNCHFIT_HAS_CAPTURE_MODES
TEST_CASE("both directions can be captured in a graph") {
  NEED_GPU();
  const device_buffer<float> small(std::vector<float>{3});
  const device_buffer<float> large(4);
  const auto in = lf::planar(small.data(), {1, 1, 1, 1});
  const auto out = lf::planar(large.data(), {1, 1, 2, 2});
  const captured_graph graph(cudaStreamPerThread, [&] {
    require_ok(lf::upsample_bilinear(in, out, {}, cudaStreamPerThread));
    require_ok(lf::upsample_bilinear_backward(out, in, {}, cudaStreamPerThread));
  });
  graph.replay(2);
  CHECK(small.to_host()[0] == 3 * 4 * 4);
}
#endif
