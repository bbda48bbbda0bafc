// Seeded random shapes, layouts and options against the host reference. These run on a GPU, and
// also on the simulated one.
#include <array>
#include <launchfit/kernels/upsample.hpp>
#include <numeric>
#include <random>
#include <set>

#include "kernels/upsample/reference.hpp"
#include "tests/kernels/built_for.hpp"
#include "tests/kernels/elements.hpp"

namespace {

using std::int64_t;

/// Where a tensor lies in a buffer. The rest of the buffer must stay untouched.
struct layout {
  lf::nchw size;
  lf::nchw stride;
  int64_t offset;
  std::size_t buffer_size;

  template <class T>
  lf::tensor_view<T> in(T* buffer) const {
    return {buffer + offset, size, stride};
  }
};

struct trial {
  layout input;
  layout output;
  lf::upsample_options options;
};

class trial_source {
 public:
  explicit trial_source(unsigned seed) : random_(seed) {}

  trial next() {
    const int64_t n = between(1, 3);
    const int64_t c = one_in(3) ? 8 * between(1, 3) : between(1, one_in(4) ? 37 : 5);
    const int64_t longest = one_in(5) ? 3 : 40;
    lf::nchw small{n, c, between(1, longest), between(1, longest)};
    lf::nchw large{n, c, between(1, 90), one_in(2) ? 8 * between(1, 12) : between(1, 90)};
    if (one_in(12)) {  // A long axis, where the rounding of coordinates shows.
      small = {1, between(1, 2), between(1, 3), between(1000, 3001)};
      large = {1, small.c, between(1, 4), between(500, 9000)};
      if (one_in(2)) {
        std::swap(small.h, small.w);
        std::swap(large.h, large.w);
      }
    }
    if (one_in(6)) {  // Rows that take several tiles.
      small = {n, between(1, 5), between(1, 12), between(30, 300)};
      large = {n, small.c, between(1, 30), one_in(2) ? 8 * between(10, 90) : between(80, 720)};
    }
    if (one_in(16)) {  // Many small planes.
      small = {between(4, 9), between(8, 30), between(1, 9), between(1, 9)};
      large = {small.n, small.c, between(1, 15), between(1, 15)};
    }
    if (one_in(5)) {  // A whole scale.
      small = {n, between(1, 5), between(1, 20), 4 * between(1, 20)};
      large = {n, small.c, between(1, 70), small.w << between(1, 3)};
    }
    if (one_in(8)) large.h = small.h;
    if (one_in(8)) large.w = small.w;
    if (one_in(6)) std::swap(small, large);

    const lf::upsample_options options{one_in(3), scale(small.h, large.h), scale(small.w, large.w)};
    const bool interleaved = one_in(2);
    return {lay_out(small, interleaved), lay_out(large, interleaved), options};
  }

  /// Dense, at any alignment, and with ratios around the limits of the slab kernels.
  trial next_dense() {
    const bool interleaved = one_in(2);
    lf::nchw small{between(1, 2), between(1, 4), between(5, 40), between(30, 700)};
    if (one_in(2))
      small = {between(1, 3), between(3, one_in(4) ? 128 : 40), between(2, 24), between(2, 24)};
    const auto resized = [&](int64_t length) {
      return std::max<int64_t>(1, length * between(50, one_in(6) ? 600 : 300) / 100);
    };
    const lf::nchw large{small.n, small.c, resized(small.h), resized(small.w)};
    const auto dense = [&](const lf::nchw& size) {
      const auto view = interleaved ? lf::channels_last<char> : lf::planar<char>;
      const int64_t offset = one_in(2) ? between(1, 8) : 0;
      return layout{size, view(nullptr, size).stride, offset,
                    static_cast<std::size_t>(offset + size.count() + between(0, 1))};
    };
    return {
        dense(small), dense(large), {one_in(3), scale(small.h, large.h), scale(small.w, large.w)}};
  }

  std::vector<double> values(const layout& where) {
    std::vector<double> all(where.buffer_size);
    for (double& value : all) value = static_cast<double>(between(-128, 128)) / 128;
    return all;
  }

 private:
  int64_t between(int64_t least, int64_t most) {
    return least + static_cast<int64_t>(random_() % static_cast<unsigned>(most - least + 1));
  }
  bool one_in(int n) { return between(1, n) == 1; }

  /// Mostly one that gives this output length; sometimes one that has nothing to do with it.
  lf::scale_factor scale(int64_t input, int64_t output) {
    if (!one_in(3)) return {};
    if (one_in(4)) return std::ldexp(1.1, static_cast<int>(between(-40, 40) / between(1, 10)));
    return (static_cast<double>(output) + 0.1 * static_cast<double>(between(0, 9))) /
           static_cast<double>(input);
  }

  /// Mostly dense. Otherwise permuted, padded, mirrored or off its alignment.
  layout lay_out(const lf::nchw& size, bool interleaved) {
    using axis = int64_t lf::nchw::*;
    std::array<axis, 4> order{{&lf::nchw::w, &lf::nchw::h, &lf::nchw::c, &lf::nchw::n}};
    if (interleaved) std::rotate(order.begin(), order.begin() + 2, order.begin() + 3);
    const bool odd = one_in(4);
    if (odd && one_in(2)) std::shuffle(order.begin(), order.end(), random_);

    layout where{size, {}, odd && one_in(2) ? between(1, 8) : 0, 0};
    int64_t span = odd && one_in(4) ? 2 : 1;
    for (const axis each : order) {
      where.stride.*each = span;
      if (odd && one_in(6)) {
        where.stride.*each = -span;
        where.offset += span * (size.*each - 1);
      }
      span = span * size.*each + (odd && one_in(3) ? between(1, 8) : 0);
    }
    where.buffer_size = static_cast<std::size_t>(span + 8);
    return where;
  }

  std::mt19937 random_;
};

lf::detail::direction direction_of(bool forward) {
  return forward ? lf::detail::direction::forward : lf::detail::direction::backward;
}

/// Runs one direction on the GPU, compares all of the target's buffer, and returns it with the
/// parts outside the tensor as 0. The work may be cut up `as_on` another GPU.
template <class T>
std::vector<double> run_and_compare(const trial& t, bool forward, const std::vector<double>& source,
                                    const lf::device_limits* as_on = nullptr) {
  const layout& from = forward ? t.input : t.output;
  const layout& to = forward ? t.output : t.input;
  const device_buffer<T> device_source(stored_as<T>(source));
  const device_buffer<T> device_target(to.buffer_size, 0xFF);
  const auto run = forward ? lf::upsample_bilinear<T> : lf::upsample_bilinear_backward<T>;
  const lf::tensor_view<const T> in_gpu = from.in(device_source.data());
  const lf::tensor_view<T> out_gpu = to.in(device_target.data());
  require_ok(as_on == nullptr ? run(in_gpu, out_gpu, t.options, nullptr)
                              : lf::detail::upsample_library<T>::run_as_on(
                                    *as_on, direction_of(forward), in_gpu, out_gpu, t.options));
  std::vector<double> actual = as_doubles(device_target.to_host());

  const auto apply = [&](const std::vector<double>& values) {
    std::vector<double> result(to.buffer_size);
    const auto in = from.in(values.data());
    if (forward) reference::upsample_bilinear<real_of<T>>(in, to.in(result.data()), t.options);
    if (!forward)
      reference::upsample_bilinear_backward<real_of<T>>(in, to.in(result.data()), t.options);
    return result;
  };
  const std::vector<double> expected = apply(source);
  const std::vector<double> total_weight = apply(std::vector<double>(source.size(), 1));

  std::vector<char> inside(to.buffer_size);
  const lf::tensor_view<char> marks = to.in(inside.data());
  reference::for_each_term<double>(marks, marks, {}, [](char&, char& mark, double) { mark = 1; });

  for (std::size_t i = 0; i < actual.size(); ++i) {
    // One rounding to T, some in the sum, and half's smallest step.
    const double tolerance = rounding_of<T>() * std::abs(expected[i]) +
                             8 * rounding_of<real_of<T>>() * total_weight[i] +
                             (sizeof(T) == 2 ? 6e-8 : 0);
    const bool is_near = std::isinf(expected[i]) ? actual[i] == expected[i]
                                                 : std::abs(actual[i] - expected[i]) <= tolerance;
    const bool right = inside[i] != 0 ? is_near : std::isnan(actual[i]);
    if (!right)
      FAIL((forward ? "forward" : "backward")
           << " at " << i << ": " << actual[i] << " for " << expected[i]);
    if (inside[i] == 0) actual[i] = 0;
  }
  return actual;
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double magnitude(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0,
                         [](double sum, double value) { return sum + std::abs(value); });
}

/// The kernel that such a GPU would run, on aligned memory.
template <class T>
const void* kernel_on(const lf::device_limits& gpu, const trial& t, bool forward) {
  const layout& from = forward ? t.input : t.output;
  const layout& to = forward ? t.output : t.input;
  const device_buffer<T> aligned(16);
  return lf::detail::upsample_library<T>::variant_for(
             gpu, direction_of(forward), from.in(aligned.data()), to.in(aligned.data()), t.options)
      .kernel;
}

}  // namespace

TEMPLATE_TEST_CASE("random resamplings match the reference, and backward is the adjoint",
                   "[sanitize][resample]", ELEMENT_TYPES) {
  NEED_GPU();
  using library = lf::detail::upsample_library<TestType>;
  trial_source source(sizeof(TestType) + (std::is_same<TestType, __half>::value ? 1 : 0));
  std::set<const void*> kernels_used;
  for (int index = 0; index < 400; ++index) {
    const trial t = source.next();
    CAPTURE(index, t.input.size.c, t.input.size.h, t.input.size.w, t.output.size.h,
            t.output.size.w);
    const std::vector<double> x = source.values(t.input);
    const std::vector<double> g = source.values(t.output);
    const std::vector<double> forward_x = run_and_compare<TestType>(t, true, x);
    const std::vector<double> backward_g = run_and_compare<TestType>(t, false, g);
    const double slack =
        4 * rounding_of<TestType>() * (magnitude(forward_x) + magnitude(backward_g) + 1);
    REQUIRE(std::abs(dot(forward_x, g) - dot(x, backward_g)) <=
            (sizeof(TestType) == 8 ? 100 : 1) * slack);

    const auto in = t.input.in(static_cast<TestType*>(nullptr));
    const auto out = t.output.in(static_cast<TestType*>(nullptr));
    kernels_used.insert(
        library::variant_for(lf::device(), lf::detail::direction::forward, in, out).kernel);
    kernels_used.insert(
        library::variant_for(lf::device(), lf::detail::direction::backward, out, in).kernel);
  }
  CHECK(kernels_used.size() == (sizeof(TestType) == 8 ? 12U : 18U));
}

TEMPLATE_TEST_CASE("resampling in slabs matches the reference, infinities included", "[sanitize]",
                   ELEMENT_TYPES) {
  NEED_GPU();
  lf::device_limits one_sm = lf::device();
  one_sm.sm_count = 1;
  lf::device_limits without_tma = one_sm;
  without_tma.sm = 80;
  trial_source source(sizeof(TestType) + (std::is_same<TestType, __half>::value ? 1 : 0));
  const auto run_if_in_slabs = [&](const trial& t, bool forward, double middle) {
    const layout& from = forward ? t.input : t.output;
    CAPTURE(t.input.size.c, t.input.size.h, t.input.size.w, t.output.size.h, t.output.size.w);
    if (kernel_on<TestType>(one_sm, t, forward) == kernel_on<TestType>(without_tma, t, forward))
      return 0;
    std::vector<double> values = source.values(from);
    values[values.size() / 2] = middle;
    run_and_compare<TestType>(t, forward, values, &one_sm);
    return 1;
  };

  const auto plane = [](int64_t h, int64_t w) {
    return layout{{1, 1, h, w}, {0, 0, w, 1}, 0, static_cast<std::size_t>(h * w)};
  };
  const bool has_slabs = LAUNCHFIT_HAS_BULK_COPIES && one_sm.sm == 90 && built_for().sm == 90;
  for (const bool forward : {true, false}) {
    const bool expected = has_slabs && sizeof(TestType) <= (forward ? 2 : 4);
    // No weight near the middle is 0, which would make NaN of an infinity.
    CHECK(run_if_in_slabs({plane(64, 100), plane(151, 237), {}}, forward, HUGE_VAL) ==
          (expected ? 1 : 0));
    int count = 0;
    for (int index = 0; index < 120; ++index)
      count += run_if_in_slabs(source.next_dense(), forward, 1);
    CHECK((expected ? count >= 25 : count == 0));
  }
}

TEMPLATE_TEST_CASE("tall windows are staged only if there are many, and match the reference",
                   "[sanitize]", float, __half) {
  NEED_GPU();
  lf::device_limits one_sm = lf::device();
  one_sm.sm_count = 1;
  lf::device_limits many_sms = one_sm;
  many_sms.sm_count = 100;
  trial_source source(3);
  const auto planes = [](int64_t h, int64_t w) {
    return layout{{1, 24, h, w}, {0, h * w, w, 1}, 0, static_cast<std::size_t>(24 * h * w)};
  };
  for (const trial& t : {trial{planes(1, 1), planes(97, 97), {}},
                         trial{planes(3, 3), planes(64, 64), {true, {}, {}}},
                         trial{planes(9, 2), planes(150, 90), {}}}) {
    CHECK(kernel_on<TestType>(one_sm, t, false) != kernel_on<TestType>(many_sms, t, false));
    run_and_compare<TestType>(t, false, source.values(t.output), &one_sm);
  }
}

TEST_CASE("a side too long for the tiled kernels matches the reference too", "[sanitize]") {
  NEED_GPU_BYTES(std::size_t{1} << 28U);
  trial_source source(7);
  const auto dense = [](int64_t h, int64_t w) {
    return layout{{1, 1, h, w}, {0, 0, w, 1}, 0, static_cast<std::size_t>(h * w)};
  };
  for (const trial& t : {trial{dense(2, 3000017), dense(1, 4200000), {}},
                         trial{dense(17000001, 1), dense(1000, 2), {true, {}, {}}}}) {
    CHECK(magnitude(run_and_compare<float>(t, true, source.values(t.input))) > 0);
    CHECK(magnitude(run_and_compare<float>(t, false, source.values(t.output))) > 0);
  }
}
