// Refusals come before any CUDA call, so these run without a GPU, on host memory.
#include <launchfit/kernels/upsample.hpp>
#include <limits>

#include "tests/support/checks.hpp"

namespace {

struct upsample_call {
  float small[4] = {1, 2, 3, 4};
  float large[16] = {};
  lf::tensor_view<float> input = lf::planar(small, {1, 1, 2, 2});
  lf::tensor_view<float> output = lf::planar(large, {1, 1, 4, 4});
  lf::upsample_options options;

  lf::status forward() const { return lf::upsample_bilinear(input, output, options); }
  lf::status backward() const { return lf::upsample_bilinear_backward(output, input, options); }
};

template <class Spoil>
void check_both_refuse(Spoil spoil, const std::string& cause) {
  upsample_call spoilt;
  spoil(spoilt);
  check_refused(spoilt.forward(), lf::reason::invalid_argument, {"upsample_bilinear:", cause});
  check_refused(spoilt.backward(), lf::reason::invalid_argument,
                {"upsample_bilinear_backward:", cause});
}

}  // namespace

TEST_CASE("bad sizes and pointers are refused by argument") {
  check_both_refuse([](upsample_call& c) { c.input.data = nullptr; }, "input.data is null");
  check_both_refuse([](upsample_call& c) { c.output.data = nullptr; }, "output.data is null");
  check_both_refuse([](upsample_call& c) { c.output.data = c.input.data; }, "in place");
  check_both_refuse([](upsample_call& c) { c.input.size.h = 0; }, "input.size is {1, 1, 0, 2}");
  check_both_refuse([](upsample_call& c) { c.output.size.w = -4; }, "output.size is {1, 1, 4, -4}");
  check_both_refuse([](upsample_call& c) { c.input.size.c = c.output.size.c = 0; },
                    "must be positive");
  check_both_refuse([](upsample_call& c) { c.output.size.h = INT64_MAX; }, "2^30");
  check_both_refuse([](upsample_call& c) { c.output = lf::planar(c.large, {1, 2, 2, 4}); },
                    "channels must agree");
  check_both_refuse([](upsample_call& c) { c.input.stride.h = INT64_MIN; }, "input.stride");
  check_both_refuse(
      [](upsample_call& c) {
        c.input.data = reinterpret_cast<float*>(reinterpret_cast<char*>(c.small) + 1);
      },
      "not aligned");
}

TEST_CASE("a target whose elements overlap is refused") {
  upsample_call overlapping;
  overlapping.output.stride.h = 3;
  check_refused(overlapping.forward(), lf::reason::invalid_argument, {"output.stride", "overlap"});
}

TEST_CASE("a scale that is 0, negative, NaN, infinite or denormal is refused") {
  using limits = std::numeric_limits<double>;
  for (const double scale :
       {0.0, -2.0, limits::quiet_NaN(), limits::infinity(), limits::denorm_min(), 1e-40}) {
    check_both_refuse([=](upsample_call& c) { c.options.scale_h = scale; }, "options.scale_h");
    check_both_refuse([=](upsample_call& c) { c.options.scale_w = scale; }, "options.scale_w");
    check_refused(lf::scaled_size({1, 1, 2, 2}, 2, scale), lf::reason::invalid_argument,
                  {"scale_w"});
  }
}

TEST_CASE("a batch of 0 succeeds, even with null pointers") {
  upsample_call empty;
  empty.input = lf::planar<float>(nullptr, {0, 3, 2, 2});
  empty.output = lf::planar<float>(nullptr, {0, 3, 4, 4});
  require_ok(empty.forward());
  require_ok(empty.backward());
}

TEST_CASE("scaled_size rounds down, and refuses a side of 0 or too many") {
  const lf::nchw size = lf::scaled_size({2, 3, 4, 5}, 1.6, 0.5).value();
  CHECK((size.n == 2 && size.c == 3 && size.h == 6 && size.w == 2));
  check_refused(lf::scaled_size({1, 1, 4, 4}, 0.1, 1), lf::reason::invalid_argument,
                {"{1, 1, 0, 4}"});
  check_refused(lf::scaled_size({1, 1, 4, 4}, 1e30, 1), lf::reason::invalid_argument, {"2^30"});
}
