#include <algorithm>
#include <cmath>
#include <iostream>
#include <launchfit/kernels/upsample.hpp>
#include <launchfit/launchfit.hpp>
#include <stdexcept>

#include "examples/demo/demo.hpp"
#include "kernels/upsample/reference.hpp"
#include "support/device_buffer.hpp"
#include "support/register_heavy.hpp"

namespace demo {
namespace {

namespace lf = launchfit;

constexpr int live_values = 80;

__global__ void register_heavy(unsigned* out, int n, int rounds) {
  const auto i = lf::thread_index();
  if (i < n) out[i] = support::mix<live_values>(static_cast<unsigned>(i), rounds);
}

}  // namespace

void show_failing_launch() {
  const int n = 1000000;
  const int rounds = 2;
  const support::device_buffer<unsigned> out(n);
  cudaStream_t stream = nullptr;

  std::cout << "register_heavy<<<(n + 1023) / 1024, 1024>>>(out, n, rounds);\n";
  register_heavy<<<(n + 1023) / 1024, 1024>>>(out.data(), n, rounds);
  std::cout << "CUDA says: " << cudaGetErrorString(cudaGetLastError()) << "\n\n";

  const lf::result<lf::launch_plan> fixed = lf::try_plan(register_heavy, lf::cover(n).block(1024));
  std::cout << "launchfit says, of the same shape:\n"
            << (fixed.ok() ? lf::explain(*fixed) : fixed.message()) << "\n\n";

  std::cout << "lf::launch(register_heavy, lf::cover(n), stream, out, n, rounds);\n";
  lf::launch(register_heavy, lf::cover(n), stream, out.data(), n, rounds);
  std::cout << lf::explain(lf::plan(register_heavy, lf::cover(n))) << '\n';

  unsigned index = 0;
  for (const unsigned value : out.to_host()) {
    if (value != support::mix<live_values>(index++, rounds)) {
      throw std::runtime_error("The GPU's results differ from the host's.");
    }
  }
  std::cout << "All " << n << " results equal the host's.\n";
}

upsampled upsample_and_check(const image& picture) {
  const lf::nchw small{1, picture.channels, picture.height, picture.width};
  const lf::nchw large{1, small.c, 2 * small.h, 2 * small.w};
  const std::vector<float> samples(picture.samples.begin(), picture.samples.end());
  const support::device_buffer<float> input(samples);
  const support::device_buffer<float> output(4 * samples.size(), 0xFF);
  const auto input_view = lf::channels_last(input.data(), small);
  const auto output_view = lf::channels_last(output.data(), large);
  lf::throw_if_failed(lf::upsample_bilinear(input_view, output_view));

  const std::vector<float> actual = output.to_host();
  std::vector<double> expected(actual.size());
  reference::upsample_bilinear<float>(lf::channels_last(samples.data(), small),
                                      lf::channels_last(expected.data(), large));

  image enlarged{2 * picture.width, 2 * picture.height, picture.channels, {}};
  double worst = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const double error = std::abs(actual[i] - expected[i]);
    if (std::isnan(error) || error > 1e-3) {
      throw std::runtime_error("The upsampled image differs from the host reference.");
    }
    worst = std::max(worst, error);
    enlarged.samples.push_back(static_cast<std::uint8_t>(std::lround(actual[i])));
  }
  std::cout << picture.width << " x " << picture.height << " to " << enlarged.width << " x "
            << enlarged.height << ". It matches the host reference: the largest difference is "
            << worst << " of 255.\n";

  const auto variant_on = [=](const lf::device_limits& gpu) {
    return lf::upsample_bilinear_variant(gpu, input_view, output_view);
  };
  return {enlarged,
          {lf::resources(variant_on(lf::device()).kernel),
           [=](const lf::device_limits& gpu) { return variant_on(gpu).what; }}};
}

}  // namespace demo
