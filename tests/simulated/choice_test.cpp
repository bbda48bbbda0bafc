// Which variant runs, as the profile, the build and the tuning file change.
#include <fstream>
#include <launchfit/kernels/reduce.hpp>
#include <launchfit/kernels/tune_gemm.hpp>
#include <map>
#include <set>

#include "kernels/gemm/tuning_key.hpp"
#include "tests/kernels/gemm_case.hpp"
#include "tests/kernels/softmax_shapes.hpp"
#include "tests/runtime/fake_cuda.hpp"
#include "tests/simulated/kernels.hpp"
#include "tests/simulated/scratch.hpp"
#include "tests/support/standard_error.hpp"

namespace {

/// For matrices that are never touched.
template <class T>
lf::detail::gemm_job<T> job_for(std::int64_t m, std::int64_t n, std::int64_t k) {
  return lf::detail::job_of<T>(
      {{plain, plain, m, n, k}, 1, {nullptr, m, 0}, {nullptr, k, 0}, 0, {nullptr, m, 0}});
}

template <class T>
std::string chosen_for(std::int64_t m, std::int64_t n, std::int64_t k) {
  const auto choice =
      choose_gemm(rank_gemm_variants(job_for<T>(m, n, k), lf::device()), lf::device());
  require_ok(choice);
  return choice->variant->label.name;
}

template <class T>
std::string name_of_last_variant() {
  for (const auto& each : lf::detail::all_gemm_variants<T>()) {
    if (each.kernel == simulated::last_variant()) return each.label.name;
  }
  return "";
}

/// Runs and checks a product of m x 64 x 64.
template <class T>
std::string variant_run_for(std::int64_t m) {
  gemm_case<T>({plain, plain, m, 64, 64}).check_public_call();
  return name_of_last_variant<T>();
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
  CHECK(chosen_for<float>(8192, 8192, 8192) == "gemm_registers_128x128");
  CHECK(chosen_for<double>(8192, 8192, 8192) ==
        (lf::device().sm >= 80 ? "gemm_async_128x64" : "gemm_registers_128x64"));
}

TEMPLATE_TEST_CASE("a matrix times a vector takes the vector kernel, either way round", "[choice]",
                   float, double) {
  CHECK(chosen_for<TestType>(4096, 1, 4096) == "gemm_vectors_1");
  CHECK(chosen_for<TestType>(1, 4096, 4096) == "gemm_vectors_1");
}

TEST_CASE("k is split only with a workspace, and only where C leaves SMs idle", "[choice]") {
  const auto splits_of = [](std::int64_t side, bool has_workspace) {
    auto job = job_for<float>(side, side, 65536);
    if (has_workspace) {
      job.room_for_partials = static_cast<std::int64_t>(
          *lf::gemm_workspace_bytes<float>({plain, plain, side, side, 65536}) / sizeof(float));
    }
    return choose_gemm(rank_gemm_variants(job, lf::device()), lf::device())->layout.splits;
  };
  CHECK(splits_of(32, true) > 1);
  CHECK(splits_of(32, false) == 1);
  CHECK(splits_of(4096, true) == 1);
  CHECK(*lf::gemm_workspace_bytes<float>({plain, plain, 4096, 4096, 4096}) == 0);
}

TEST_CASE("a skinny 16-bit product splits k within clusters, and borrows nothing") {
  const auto choice =
      choose_gemm(rank_gemm_variants(job_for<__half>(4096, 64, 4096), lf::device()), lf::device());
  require_ok(choice);
  CHECK(choice->plan.grid == lf::dims{64, 2});
  CHECK(choice->plan.modes.cluster == lf::dims{1, 2});
  CHECK_FALSE(choice->layout.needs_workspace());
}

#if LAUNCHFIT_HAS_GREEN_CONTEXTS
TEST_CASE("in a green context a cluster has two blocks at most") {
  auto job = job_for<__half>(768, 128, 3072);
  const auto splits_in = [&](cudaStream_t stream) {
    limit_clusters(job, lf::device(), stream);
    return rank_gemm_variants(job, lf::device()).front().layout.splits;
  };
  CHECK(splits_in(cudaStreamLegacy) == 4);
  CHECK(splits_in(fake::green_stream()) <= 2);
}
#endif

TEST_CASE("gemm borrows a workspace where that pays, and does without if it gets none") {
  const gemm_case<float> deep({plain, turned, 48, 40, 8192});
  const gemm_case<float> shallow({plain, turned, 48, 40, 256});
  deep.check_public_call();
  CHECK(simulated::scratch_loans == 0);

  simulated::scratch_to_spare = 1 << 24;
  shallow.check_public_call();
  CHECK(simulated::scratch_loans == 0);
  deep.check_public_call();
  CHECK(simulated::scratch_loans == 1);
  const device_buffer<char> too_small(16);
  deep.check([&](const auto& given) {
    return gemm_case<float>::call_gemm(given, nullptr, {too_small.data(), too_small.bytes()});
  });
  CHECK(simulated::scratch_loans == 1);
  simulated::scratch_to_spare = 0;
}

TEMPLATE_TEST_CASE("no two variants have one number", "", ELEMENT_TYPES) {
  std::set<int> numbers;
  for (const auto& each : lf::detail::all_gemm_variants<TestType>())
    CHECK(numbers.insert(each.label.number).second);
}

TEMPLATE_TEST_CASE("the softmax tests' shapes reach all six kernels", "", float, __half) {
  std::set<const void*> kernels;
  for (const softmax_shape shape : softmax_shapes()) {
    const device_buffer<TestType> row(static_cast<std::size_t>(shape.columns));
    require_ok(lf::softmax_rows(row.data(), row.data(), 1, shape.columns));
    kernels.insert(simulated::last_kernel());
  }
  CHECK(kernels.size() == 6);
  CHECK(fake::self().last.modes.cooperative);
}

TEST_CASE("a product with few tiles takes smaller ones, to reach every SM") {
  CHECK(chosen_for<float>(1024, 1024, 1024) == "gemm_registers_128x64");
  CHECK(chosen_for<__half>(1024, 1024, 1024) == "gemm_cluster_64x128");
  CHECK(chosen_for<__half>(4096, 768, 768) == "gemm_hopper_192x128");
  CHECK_THAT(chosen_for<__half>(1000, 1001, 999), contains("gemm_shifting"));
}

TEST_CASE("code for sm_90 that is not for sm_90a is passed over", "[.without-sm-90a]") {
  simulated::add_matrix_kernels(false);
  CHECK(chosen_for<__half>(8192, 8192, 8192) == "gemm_async_256x128");
}

TEST_CASE("gemm runs a tuned variant, and only if it suits the matrices", "[.tuned]") {
  const auto line_for = [](std::int64_t m, int number, std::int64_t k = 64, bool is_split = false) {
    lf::detail::tuning_entry entry{
        key_of_gemm(job_for<__half>(m, 64, k), lf::device(), is_split), {}, "edited"};
    entry.choice.variant = number;
    return lf::detail::line_of(entry) + "\n";
  };
  std::ofstream(lf::detail::environment().tuning_file)
      << "launchfit tuning 1\n"
      << line_for(64, 1) << line_for(33, 9) << line_for(128, 99) << line_for(8, 0, 8192, false)
      << line_for(8, 12, 8192, true);

  // The second entry is for the call with a workspace.
  const gemm_case<__half> deep({plain, plain, 8, 64, 8192});
  const device_buffer<char> workspace(1 << 20);
  deep.check([&](const auto& given) {
    return gemm_case<__half>::call_gemm(given, nullptr, {workspace.data(), workspace.bytes()});
  });
  CHECK(name_of_last_variant<__half>() == "gemm_shifting_64x32");
  deep.check_public_call();
  CHECK(name_of_last_variant<__half>() == "gemm_registers_128x64");

  CHECK(variant_run_for<__half>(56) == "gemm_async_256x128");
  const std::string warnings = stderr_of([&] {
    CHECK(variant_run_for<__half>(33) != "gemm_hopper_128x64");
    CHECK(!variant_run_for<__half>(128).empty());
  });
  CHECK(lines_in(warnings) == 1);

  // Here the variant with the least shared memory is the fastest.
  const auto tuned = lf::tune_gemm<__half>({plain, plain, 64, 64, 64});
  require_ok(tuned);
  CHECK(tuned->index == 22);
  CHECK(variant_run_for<__half>(56) == "gemm_tiny");
}

TEST_CASE("every GEMM entry of release 0.1.0 still picks its variant", "[.released-tuning]") {
  // Its lists, in order. The last is that of CUDA 10.
  const std::vector<std::vector<std::string>> lists{
      {"registers_128x128", "registers_128x64", "registers_64x32"},
      {"registers_128x64", "registers_64x32", "async_64x64"},
      {"registers_128x64", "async_256x128", "async_128x128", "async_64x64", "shifting_128x128",
       "shifting_128x64", "hopper_256x128", "hopper_192x128", "hopper_128x128", "hopper_128x64"},
      {"registers_128x64", "shifting_128x128", "shifting_128x64"}};
  const char* const types[] = {"float", "double", "bfloat16", "half"};
  const std::int64_t heights[] = {8, 16, 24, 32, 48, 64, 96, 128, 192, 256};

  std::ofstream file(lf::detail::environment().tuning_file);
  file << "launchfit tuning 1\n";
  for (std::size_t type = 0; type < 4; ++type) {
    std::string resources = "r128 s0 t256";
    for (std::size_t i = 1; i < lists[type].size(); ++i) resources += "; r168 s0 t128";
    for (std::size_t place = 0; place < lists[type].size(); ++place) {
      file << "Fake H100 SXM (sm_90), 132 SMs | gemm<" << types[type] << "> | " << resources
           << (type < 2 ? " | NN aligned inputs | " : " | NN aligned | ") << heights[place]
           << " x 64 x 64, batch 1 | variant " << place << " | 5 ns, untuned 6 ns\n";
    }
  }
  file.close();

  const decltype(&variant_run_for<float>) runs[] = {variant_run_for<float>, variant_run_for<double>,
                                                    variant_run_for<__nv_bfloat16>,
                                                    variant_run_for<__half>};
  const std::string warnings = stderr_of([&] {
    for (std::size_t type = 0; type < 4; ++type) {
      for (std::size_t place = 0; place < lists[type].size(); ++place)
        CHECK(runs[type](heights[place]) == "gemm_" + lists[type][place]);
    }
  });
  CHECK(warnings.empty());
}
