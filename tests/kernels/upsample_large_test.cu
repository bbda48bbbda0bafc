// Tensors whose offsets pass 2^31 and 2^32, and sizes that give warps tall strips.
#include <launchfit/kernels/upsample.hpp>

#include "kernels/upsample/reference.hpp"
#include "support/random_fill.hpp"
#include "tests/kernels/elements.hpp"

namespace {

struct count_nans {
  const __half* values;
  unsigned* nans;

  __device__ void operator()(std::int64_t i) const {
    if (isnan(__half2float(values[i]))) atomicOr(nans, 1U);
  }
};

/// Checks that everything was written, and the last image, which has the largest offsets, in full.
void check_last_image(lf::nchw from, lf::nchw to, bool interleaved, bool forward) {
  CAPTURE(from.n, from.c, from.h, to.h, interleaved, forward);
  const auto view = [&](auto* data, const lf::nchw& size) {
    return interleaved ? lf::channels_last(data, size) : lf::planar(data, size);
  };
  const device_buffer<__half> source(count(from));
  const device_buffer<__half> target(count(to), 0xFF);
  support::fill_random(source);
  const auto run = forward ? lf::upsample_bilinear<__half> : lf::upsample_bilinear_backward<__half>;
  require_ok(run(view(source.data(), from), view(target.data(), to), {}, nullptr));

  const device_buffer<unsigned> nans(1);
  lf::for_each(static_cast<std::int64_t>(target.size()), nullptr,
               count_nans{target.data(), nans.data()});
  CHECK(nans.to_host()[0] == 0);

  // Of a large image the host takes only the last channel.
  from.n = to.n = 1;
  const std::vector<double> last =
      as_doubles(source.to_host(source.size() - count(from), count(from)));
  const std::vector<__half> actual = target.to_host(target.size() - count(to), count(to));
  const auto last_channel = [](auto tensor) {
    tensor.data += (tensor.size.c - 1) * tensor.stride.c;
    tensor.size.c = 1;
    return tensor;
  };
  std::vector<double> expected(static_cast<std::size_t>(to.h * to.w));
  const auto plane = lf::planar(expected.data(), {1, 1, to.h, to.w});
  if (forward) reference::upsample_bilinear<float>(last_channel(view(last.data(), from)), plane);
  if (!forward)
    reference::upsample_bilinear_backward<float>(last_channel(view(last.data(), from)), plane);

  bool all_near = true;
  reference::for_each_term<float>(
      plane, last_channel(view(actual.data(), to)), {},
      [&](double wanted, __half got, double weight) {
        const double tolerance = rounding_of<__half>() * std::abs(wanted) + 1e-4;
        all_near = all_near && (weight == 0 || std::abs(to_double(got) - wanted) <= tolerance);
      });
  CHECK(all_near);
}

void check_both_ways(const lf::nchw& small, std::int64_t height, std::int64_t width,
                     bool interleaved) {
  const lf::nchw large{small.n, small.c, height, width};
  check_last_image(small, large, interleaved, true);
  check_last_image(large, small, interleaved, false);
}

}  // namespace

TEST_CASE("tensors large enough for tall strips are right") {
  NEED_GPU_BYTES(std::size_t{1} << 28U);
  for (const bool interleaved : {false, true}) {
    check_both_ways({16, 64, 100, 128}, 200, 256, interleaved);
    check_both_ways({8, 21, 65, 65}, 513, 513, interleaved);
    check_both_ways({8, 3, 1080, 1920}, 720, 1280, interleaved);
    check_both_ways({64, 64, 9, 7}, 150, 160, interleaved);
    check_both_ways({16, 64, 64, 64}, 256, 256, interleaved);
    check_both_ways({64, 200, 13, 13}, 38, 38, interleaved);
    check_both_ways({101, 999, 7, 7}, 14, 14, interleaved);
  }
}

TEST_CASE("2^31 outputs, and more than 2^32, are right to the last element") {
  NEED_GPU_BYTES(std::size_t{12} << 30U);
  check_both_ways({32, 64, 512, 512}, 1024, 1024, true);
  check_both_ways({65, 64, 512, 512}, 1024, 1024, true);
  check_both_ways({65, 64, 512, 512}, 1024, 1024, false);
  check_both_ways({1400, 3, 512, 512}, 1023, 1025, true);
}
