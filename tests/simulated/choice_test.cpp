// Which variant runs, as the profile, the build and the tuning file change.
#include <fstream>
#include <launchfit/kernels/tune_gemm.hpp>
#include <map>

#include "kernels/gemm/tuning_key.hpp"
#include "tests/kernels/gemm_case.hpp"
#include "tests/runtime/fake_cuda.hpp"
#include "tests/simulated/kernels.hpp"
#include "tests/support/standard_error.hpp"

namespace {

constexpr lf::transpose plain = lf::transpose::no;

/// For matrices that are never touched.
template <class T>
lf::detail::gemm_job<T> job_for(std::int64_t m, std::int64_t n, std::int64_t k) {
  return lf::detail::job_of<T>(
      {{plain, plain, m, n, k}, 1, {nullptr, m, 0}, {nullptr, k, 0}, 0, {nullptr, m, 0}});
}

template <class T>
std::string chosen_for(std::int64_t m, std::int64_t n, std::int64_t k) {
  const auto choice = lf::detail::choose_gemm(job_for<T>(m, n, k), lf::device(), -1);
  require_ok(choice);
  return choice->variant->name;
}

}  // namespace

TEST_CASE("a large product takes the best variant that the GPU can hold", "[choice]") {
  const std::map<std::string, std::pair<std::string, std::string>> half_and_bfloat16{
      {"", {"gemm_hopper_256x128", "gemm_hopper_256x128"}},
      {"jetson-agx-orin", {"gemm_async_256x128", "gemm_async_256x128"}},
      {"rtx-4090", {"gemm_async_128x128", "gemm_async_128x128"}},
      {"t4", {"gemm_shifting_128x128", "gemm_registers_128x64"}},
      {"jetson-agx-xavier", {"gemm_shifting_128x128", "gemm_registers_128x64"}},
      {"px2-igpu", {"gemm_registers_128x64", "gemm_registers_128x64"}}};
  const auto& expected = half_and_bfloat16.at(lf::detail::environment().emulate);
  CHECK(chosen_for<__half>(8192, 8192, 8192) == expected.first);
  CHECK(chosen_for<__nv_bfloat16>(8192, 8192, 8192) == expected.second);
  // Here a thread takes 255 registers, so 256 of them do not fit in 32K.
  CHECK((chosen_for<float>(4096, 4096, 4096) == "gemm_registers_128x128") ==
        (lf::device().registers_per_block > 32768));
  CHECK(chosen_for<double>(8192, 8192, 8192) ==
        (lf::device().sm >= 80 ? "gemm_async_64x64" : "gemm_registers_128x64"));
}

TEST_CASE("a product with few tiles takes smaller ones, to reach every SM") {
  CHECK(chosen_for<float>(1024, 1024, 1024) == "gemm_registers_128x64");
  CHECK(chosen_for<__half>(1024, 1024, 1024) == "gemm_hopper_128x64");
  CHECK(chosen_for<__half>(4096, 768, 768) == "gemm_hopper_192x128");
  CHECK_THAT(chosen_for<__half>(1000, 1001, 999), contains("gemm_shifting"));
}

TEST_CASE("code for sm_90 that is not for sm_90a is passed over", "[.without-sm-90a]") {
  simulated::add_matrix_kernels(false);
  CHECK(chosen_for<__half>(8192, 8192, 8192) == "gemm_async_256x128");
}

TEST_CASE("gemm runs a tuned variant, and only if it suits the matrices", "[.tuned]") {
  const auto& all = lf::detail::all_gemm_variants<__half>();
  const auto line_for = [](const lf::detail::gemm_job<__half>& job, std::size_t place) {
    lf::detail::tuning_entry entry{lf::detail::key_of_gemm(job, lf::device()), {}, "edited"};
    entry.choice.variant = static_cast<int>(place);
    return lf::detail::line_of(entry) + "\n";
  };
  std::ofstream(lf::detail::environment().tuning_file)
      << "launchfit tuning 1\n"
      << line_for(job_for<__half>(64, 64, 64), 1)
      << line_for(job_for<__half>(33, 64, 64), all.size() - 1)
      << line_for(job_for<__half>(128, 64, 64), 99);
  const auto shared_bytes_of = [](std::int64_t m) {
    gemm_case<__half>({plain, plain, m, 64, 64}).check_public_call();
    return static_cast<int>(fake::self().last.shared_bytes);
  };

  CHECK(shared_bytes_of(56) == all[1].shared_bytes);
  const std::string warnings = stderr_of([&] {
    CHECK(shared_bytes_of(33) != all.back().shared_bytes);
    CHECK(shared_bytes_of(128) > 0);
  });
  CHECK(lines_in(warnings) == 1);

  // Here the variant with the least shared memory is the fastest.
  const auto tuned = lf::tune_gemm<__half>({plain, plain, 64, 64, 64});
  require_ok(tuned);
  CHECK(tuned->index == 0);
  CHECK(shared_bytes_of(56) == static_cast<int>(tuned->plan.shared_bytes));
}
