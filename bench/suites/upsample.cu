// Bilinear resampling against the memory floor: the time to copy its input and output bytes.
#include <launchfit/kernels/upsample.hpp>

#include "bench/harness/host_values.hpp"
#include "bench/harness/memory_floor.hpp"
#include "bench/harness/summary.hpp"
#include "bench/suites/upsample_shapes.hpp"
#include "kernels/upsample/reference.hpp"
#include "support/random_fill.hpp"

namespace bench {
namespace {

namespace lf = launchfit;
using lf::detail::text;

struct upsample_case {
  upsample_shape shape;
  bool channels_last;
  bool backward;
  int runs;
};

std::size_t count(const lf::nchw& size) { return static_cast<std::size_t>(size.count()); }

/// Along one axis, the source indices and weights that make up index `at` of the target.
std::vector<std::pair<std::int64_t, double>> terms_of(std::int64_t at, std::int64_t input,
                                                      std::int64_t output, bool backward) {
  std::vector<std::pair<std::int64_t, double>> terms;
  for (std::int64_t out = backward ? 0 : at; out < (backward ? output : at + 1); ++out) {
    const reference::taps taps = reference::taps_of<float>(out, input, output, false, {});
    for (int tap = 0; tap < 2; ++tap) {
      if (!backward || taps.index[tap] == at)
        terms.emplace_back(backward ? out : taps.index[tap], taps.weight[tap]);
    }
  }
  return terms;
}

template <class T>
void check_samples(const upsample_case& what, const lf::tensor_view<T>& source,
                   const lf::tensor_view<T>& target, const support::device_buffer<T>& result) {
  const upsample_shape& shape = what.shape;
  for (int sample = 0; sample < 8; ++sample) {
    const std::int64_t n = sample_index(sample, target.size.n);
    const std::int64_t c = sample_index(2 * sample, target.size.c);
    const std::int64_t y = sample_index(3 * sample, target.size.h);
    const std::int64_t x = sample_index(5 * sample, target.size.w);
    const auto offset = [&](const lf::nchw& stride, std::int64_t row, std::int64_t column) {
      return n * stride.n + c * stride.c + row * stride.h + column * stride.w;
    };
    double expected = 0;
    double weights = 0;
    for (const auto& row : terms_of(y, shape.input.h, shape.height, what.backward)) {
      for (const auto& column : terms_of(x, shape.input.w, shape.width, what.backward)) {
        weights += row.second * column.second;
        expected += row.second * column.second *
                    support::random_at(offset(source.stride, row.first, column.first));
      }
    }
    check_result("an element", element_of(result, offset(target.stride, y, x)), expected,
                 tolerance_of<T>() * std::abs(expected) + 1e-5 * (weights + 1));
  }
}

template <class T>
void measure(benchmark::State& state, upsample_case what, std::vector<double>& shares) {
  const memory_floor& floor = memory_floor::shared();
  const auto bytes = [&] {
    return sizeof(T) * (count(what.shape.input) + count(what.shape.output()));
  };
  while (bytes() > memory_budget_bytes() && what.shape.input.n > 1) {
    what.shape.input.n /= 2;
    state.SetLabel(text({"reduced to a batch of ", what.shape.input.n}));
  }
  if (bytes() > memory_budget_bytes()) {
    skip_for_memory(state);
    return;
  }

  const support::device_buffer<T> input(count(what.shape.input), 0xFF);
  const support::device_buffer<T> output(count(what.shape.output()), 0xFF);
  support::fill_random(what.backward ? output : input);
  const auto view = what.channels_last ? lf::channels_last<T> : lf::planar<T>;
  const lf::tensor_view<T> in = view(input.data(), what.shape.input);
  const lf::tensor_view<T> out = view(output.data(), what.shape.output());
  const auto resample = [&] {
    lf::throw_if_failed(what.backward ? lf::upsample_bilinear_backward(out, in)
                                      : lf::upsample_bilinear(in, out));
  };
  resample();
  what.backward ? check_samples(what, out, in, input) : check_samples(what, in, out, output);
  shares.push_back(floor.report_share(state, bytes(), resample, what.runs));
}

struct element_type {
  const char* name;
  void (*measure)(benchmark::State&, upsample_case, std::vector<double>&);
};

void register_group(const char* group, const std::vector<upsample_shape>& shapes,
                    const std::vector<element_type>& types, bool backward, int runs) {
  const std::string prefix = text({"upsample/", group, backward ? "/backward/" : "/forward/"});
  const auto shares = std::make_shared<std::vector<double>>();
  for (const upsample_shape& shape : shapes) {
    for (const element_type type : types) {
      for (const bool channels_last : {false, true}) {
        const std::string name =
            text({prefix, shape.input.n, "x", shape.input.c, "x", shape.input.h, "x", shape.input.w,
                  "_to_", shape.height, "x", shape.width, "/", type.name,
                  channels_last ? "/nhwc" : "/nchw"});
        add_single_run(name, [=](benchmark::State& state) {
          type.measure(state, {shape, channels_last, backward, runs}, *shares);
        });
      }
    }
  }
  add_summary(prefix + "summary", shares, worst_is::least);
}

}  // namespace

void register_upsample(const settings& given) {
  const std::vector<element_type> usual{{"float", measure<float>}, {"half", measure<__half>}};
  std::vector<element_type> all = usual;
#if LAUNCHFIT_HAS_BFLOAT16
  all.push_back({"bfloat16", measure<__nv_bfloat16>});
#endif
  for (const bool backward : {false, true}) {
    register_group("standard", standard_shapes(), usual, backward, given.rounds());
    register_group("awkward", awkward_shapes(), usual, backward, given.rounds());
    register_group("ratios", other_ratio_shapes(), all, backward, given.rounds());
    register_group("held_out", held_out_shapes(), usual, backward, given.rounds());
  }
}

}  // namespace bench
