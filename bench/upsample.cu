// Bilinear resampling against the memory floor: the time to copy its input and output bytes.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <launchfit/kernels/upsample.hpp>
#include <memory>

#include "bench/memory_floor.hpp"
#include "bench/statistics.hpp"
#include "bench/suites.hpp"
#include "bench/upsample_shapes.hpp"
#include "support/random_fill.hpp"

namespace bench {
namespace {

namespace lf = launchfit;
using lf::detail::text;

struct upsample_case {
  upsample_shape shape;
  bool channels_last;
  bool backward;
};

std::size_t count(const lf::nchw& size) { return static_cast<std::size_t>(size.count()); }

template <class T>
void measure(benchmark::State& state, const upsample_case& what, std::vector<double>& shares) {
  const memory_floor& floor = memory_floor::shared();
  const lf::nchw small = what.shape.input;
  const lf::nchw large = what.shape.output();
  const std::size_t bytes = sizeof(T) * (count(small) + count(large));
  if (bytes > support::free_device_bytes() / 2) {
    state.SkipWithError("too little GPU memory");
    return;
  }

  const support::device_buffer<T> input(count(small));
  const support::device_buffer<T> output(count(large));
  support::fill_random(what.backward ? output : input);
  const auto view = what.channels_last ? lf::channels_last<T> : lf::planar<T>;
  const lf::tensor_view<T> in = view(input.data(), small);
  const lf::tensor_view<T> out = view(output.data(), large);

  while (state.KeepRunning()) {
    const double seconds = floor.cold_seconds([&] {
      lf::throw_if_failed(what.backward ? lf::upsample_bilinear_backward(out, in)
                                        : lf::upsample_bilinear(in, out));
    });
    state.SetIterationTime(seconds);
    shares.push_back(static_cast<double>(bytes) / seconds / floor.bytes_per_second());
    state.counters["share_of_floor"] = shares.back();
  }
}

void summarise(benchmark::State& state, const std::vector<double>& shares) {
  while (state.KeepRunning()) {
  }
  state.counters["cases"] = static_cast<double>(shares.size());
  if (shares.empty()) return;
  state.counters["geometric_mean"] = geometric_mean(shares);
  state.counters["worst"] = *std::min_element(shares.begin(), shares.end());
  state.counters["copy_GB_per_s"] = memory_floor::shared().bytes_per_second() / 1e9;
}

void register_group(const char* group, const std::vector<upsample_shape>& shapes, bool backward) {
  const std::string prefix = text({"upsample/", group, backward ? "/backward/" : "/forward/"});
  const auto shares = std::make_shared<std::vector<double>>();
  for (const upsample_shape& shape : shapes) {
    for (const bool half : {false, true}) {
      for (const bool channels_last : {false, true}) {
        const std::string name =
            text({prefix, shape.input.n, "x", shape.input.c, "x", shape.input.h, "x", shape.input.w,
                  "_to_", shape.height, "x", shape.width, half ? "/half" : "/float",
                  channels_last ? "/nhwc" : "/nchw"});
        add_single_run(name, [=](benchmark::State& state) {
          (half ? measure<__half> : measure<float>)(state, {shape, channels_last, backward},
                                                    *shares);
        });
      }
    }
  }
  add_single_run(prefix + "summary", [=](benchmark::State& state) { summarise(state, *shares); });
}

}  // namespace

void register_upsample() {
  for (const bool backward : {false, true}) {
    register_group("standard", standard_shapes(), backward);
    register_group("awkward", awkward_shapes(), backward);
  }
}

}  // namespace bench
