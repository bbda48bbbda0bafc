// Sums of millions of terms, which plain floats and tensor cores both get wrong.
#include <random>

#include "kernels/gemm/choose.hpp"
#include "tests/kernels/elements.hpp"
#include "tests/kernels/transposes.hpp"

namespace {

constexpr std::size_t side = 8;

/// 2^-10 times the product of `lines`, a row of them for each of A and a column for each of B.
template <class T>
class long_product {
 public:
  explicit long_product(const std::vector<T>& lines) : lines_(lines) {
    const auto k = static_cast<std::int64_t>(lines.size() / side);
    const lf::gemm_shape shape{turned, plain, side, side, k};
    job = lf::detail::job_of<T>({shape,
                                 1.0F / 1024,
                                 {lines_.data(), k, 0},
                                 {lines_.data(), k, 0},
                                 0,
                                 {c_.data(), side, 0}});
    job.partials = workspace_.data();
  }

  /// Calls `check(C)` for each variant, with k whole and then split.
  template <class Check>
  void for_each_variant(Check check) {
    for (const std::size_t room : {std::size_t{0}, workspace_.size()}) {
      job.room_for_partials = static_cast<std::int64_t>(room);
      for (const auto& choice : gemm_choices(job, lf::device())) {
        INFO(choice.variant->label.name << " in " << choice.layout.splits << " splits");
        support::check(cudaMemset(c_.data(), 0xFF, c_.bytes()));
        require_ok(choice.submit(job, nullptr));
        check(as_doubles(c_.to_host()));
      }
    }
  }

  lf::detail::gemm_job<T> job;

 private:
  device_buffer<T> lines_;
  device_buffer<T> c_{side * side};
  device_buffer<real_of<T>> workspace_{side * side * 512};
};

}  // namespace

TEST_CASE("a product of 20 million ones is 20 million") {
  constexpr int k = 20000000;
  NEED_GPU_BYTES(std::size_t{1} << 27U);
  const device_buffer<float> ones(std::vector<float>(k, 1));
  const device_buffer<float> c(1, 0xFF);
  require_ok(lf::gemm(turned, plain, 1, 1, k, 1, ones.data(), k, ones.data(), k, 0, c.data(), 1));
  CHECK(c.to_host()[0] == k);
}

TEMPLATE_TEST_CASE("every variant of gemm is accurate over millions of terms", "", ELEMENT_TYPES) {
  constexpr std::size_t k = sizeof(TestType) == 2 ? 4000000 : 1000000;
  NEED_GPU_BYTES(std::size_t{1} << 27U);
  std::vector<double> values(side * k);
  std::minstd_rand random(1);
  std::uniform_real_distribution<double> uniform(0, 1);
  for (double& value : values) value = uniform(random);
  const std::vector<TestType> lines = stored_as<TestType>(values);
  values = as_doubles(lines);
  std::vector<long double> expected(side);  // The first column.
  for (std::size_t i = 0; i < values.size(); ++i)
    expected[i / k] += values[i] * values[i % k] / 1024;

  // A 16-bit result may be off by its own rounding, and by a little from the tensor cores.
  const double allowed = sizeof(TestType) == 2   ? rounding_of<TestType>() + 1.5e-4
                         : sizeof(TestType) == 4 ? 1e-6
                                                 : 1e-11;
  long_product<TestType>(lines).for_each_variant([&](const std::vector<double>& c) {
    double worst = 0;
    for (std::size_t row = 0; row < side; ++row) {
      const double error = std::abs(c[row] / static_cast<double>(expected[row]) - 1);
      worst = error <= worst ? worst : error;
      REQUIRE(!std::isnan(error));
    }
    CHECK(worst <= allowed);
  });
}

TEMPLATE_TEST_CASE("an infinity early in a long sum stays one", "", float, __half) {
  NEED_GPU();
  std::vector<double> values(side * 600000, 1);
  values[5] = INFINITY;
  long_product<TestType>(stored_as<TestType>(values))
      .for_each_variant([](const std::vector<double>& c) {
        CHECK(c[1] == INFINITY);
        CHECK(c[side + 1] == Approx(600000.0 / 1024).epsilon(1e-3));
      });
}
