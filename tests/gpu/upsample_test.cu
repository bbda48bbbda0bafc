#include <cmath>
#include <launchfit/kernels/upsample.hpp>

#include "tests/gpu/harness.hpp"

namespace {

void check_resampled(const std::vector<float>& input, lf::nchw from, lf::nchw to,
                     const lf::upsample_options& options, const std::vector<float>& expected) {
  const device_buffer<float> in(input);
  const device_buffer<float> out(expected.size(), 0xFF);
  require_ok(
      lf::upsample_bilinear(lf::planar(in.data(), from), lf::planar(out.data(), to), options));
  const std::vector<float> actual = out.to_host();
  for (std::size_t i = 0; i < expected.size(); ++i)
    CHECK(std::abs(actual[i] - expected[i]) < 1e-4F);
}

}  // namespace

TEST_CASE("upsampling gives PyTorch's values") {
  NEED_GPU();
  check_resampled({0, 1, 2, 3}, {1, 1, 1, 4}, {1, 1, 1, 8}, {},
                  {0, 0.25F, 0.75F, 1.25F, 1.75F, 2.25F, 2.75F, 3});
  check_resampled({0, 1, 2, 3}, {1, 1, 1, 4}, {1, 1, 1, 6}, {false, {}, 1.6},
                  {0, 0.4375F, 1.0625F, 1.6875F, 2.3125F, 2.9375F});
  check_resampled({1, 2, 3, 4}, {1, 1, 2, 2}, {1, 1, 1, 1}, {}, {2.5F});
  check_resampled({1, 2, 3, 4}, {1, 1, 2, 2}, {1, 1, 1, 1}, {true, {}, {}}, {1});
}
