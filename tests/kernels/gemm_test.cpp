// These run on a GPU, and also on the simulated one.
#include <launchfit/kernels/tune_gemm.hpp>
#include <map>
#include <set>

#include "kernels/gemm/choose.hpp"
#include "tests/kernels/built_for.hpp"
#include "tests/kernels/gemm_case.hpp"
#include "tests/support/temporary_file.hpp"

namespace {

using lf::detail::text;

/// The variants that must run here, as docs/kernels.md lists them. Nothing in it comes from the
/// code under test, which could otherwise lose a variant and its test together.
template <class T>
std::set<std::string> expected_variants() {
  const lf::device_limits& gpu = lf::device();
  const int sm = std::min(gpu.sm, built_for().sm);
  const bool is_16_bit = sizeof(T) == 2;
  const int first_tensor_cores = std::is_same<T, __half>::value ? 70 : 80;
  std::set<std::string> names{"gemm_registers_128x64", "gemm_vectors_1", "gemm_vectors_8",
                              "gemm_tiny"};
  if (!is_16_bit) names.insert("gemm_registers_64x32");
  if (std::is_same<T, float>::value) {
    names.insert({"gemm_registers_128x128", "gemm_registers_32x32"});
    return names;
  }

  if (sm >= 80) names.insert({"gemm_async_64x64", "gemm_async_32x32"});
  if (sm >= 80 && !is_16_bit) names.insert("gemm_async_128x64");
  if (!is_16_bit || sm < first_tensor_cores) return names;
  names.insert({"gemm_shifting_128x128", "gemm_shifting_128x64", "gemm_shifting_64x32"});
  if (sm >= 80) names.insert({"gemm_async_128x128", "gemm_async_32x16", "gemm_async_16x128"});
  if (sm >= 80 && gpu.shared_bytes_opt_in >= 144 * 1024) names.insert("gemm_async_256x128");
  if (gpu.sm == 90 && built_for().has_sm_90a) {
    names.insert({"gemm_hopper_256x128", "gemm_hopper_192x128", "gemm_hopper_128x128",
                  "gemm_hopper_128x64", "gemm_cluster_64x64", "gemm_cluster_128x64",
                  "gemm_cluster_64x128", "gemm_cluster_128x128"});
  }
  return names;
}

struct run_count {
  int all = 0;
  int split = 0;
};
using run_counts = std::map<std::string, run_count>;

/// Runs every variant that suits the case and fits this GPU, and counts each one's runs. In turn
/// they take layouts that the ranking would keep for larger products.
template <class T>
void check_every_variant(const gemm_case<T>& product, run_counts& runs) {
  const device_buffer<T> anywhere(16);
  auto job = job_of(product.with_result_in(anywhere));
  const std::vector<lf::detail::gemm_choice<T>> choices = gemm_choices(job, lf::device());
  job.room_for_partials =
      3 * std::max(job.partials_per_split(), lf::detail::turned(job).partials_per_split());

  for (auto choice : choices) {
    const lf::detail::gemm_variant<T>& variant = *choice.variant;
    const bool for_vectors = variant.scheme == lf::detail::gemm_scheme::vectors;
    if (for_vectors && std::min(job.a.extent, job.b.extent) > 12 * variant.tile.columns) continue;
    run_count& count = runs[variant.label.name];
    const int turn = ++count.all;
    const bool along_k = (choice.layout.is_turned ? job.b : job.a).k_contiguous;
    choice.layout = whole_layout(variant, job, along_k ? 6 - turn % 7 : 3 - turn % 4);
    if (turn % 3 != 0 && variant.scheme != lf::detail::gemm_scheme::threads)
      choice.layout = split_into(choice.layout, job, 1 + turn % 3);
    count.split += choice.layout.splits > 1 ? 1 : 0;
    choice.plan = lf::plan(variant.kernel, choice.as_work(lf::device()));
    // Resident blocks loop over tiles. A small grid makes them do so on a small product.
    if (turn % 2 == 0 && variant.scheme == lf::detail::gemm_scheme::pairs) choice.plan.grid.x = 2;

    INFO(variant.label.name << " in " << choice.layout.splits << " splits");
    const device_buffer<real_of<T>> workspace(static_cast<std::size_t>(job.room_for_partials),
                                              0xFF);
    product.check([&](const auto& given) {
      auto own = job_of(given);
      own.partials = workspace.data();
      return choice.submit(own, nullptr);
    });
  }
}

template <class T>
void check_random_cases(int count, unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](unsigned end) { return static_cast<std::int64_t>(random() % end); };
  run_counts runs;
  for (int i = 0; i < count; ++i) {
    // Every pair of transposes meets aligned and unaligned matrices. One axis at a time is long,
    // and the later products are skinny.
    const bool aligned = i / 4 % 2 == 0;
    const auto extent = [&](int axis) {
      const bool is_skinny = i >= count / 2 && axis == i / 3 % 2;
      return 1 + below(is_skinny ? 9 : i % 3 == axis ? 700 : axis == 2 ? 300 : 150);
    };
    lf::gemm_shape shape{i % 2 == 0 ? plain : turned,
                         i / 2 % 2 == 0 ? plain : turned,
                         extent(0),
                         extent(1),
                         extent(2),
                         i % 7 == 0 ? 3 : 1};
    if (aligned && i % 11 != 10) shape.m = lf::detail::round_up<std::int64_t>(shape.m, 8);
    const auto place = [&](bool may_share) {
      const bool shared = may_share && below(3) == 0;
      return aligned ? placement{8 * below(2), 8, 8 * below(2), shared}
                     : placement{below(8), 1, below(4), shared};
    };
    const placement a = place(true);
    const placement b = place(true);
    const placement c = place(false);
    const real_of<T> beta = below(2) == 0 ? 0 : -0.5F;
    INFO(text({"case ", i, ": ", shape.m, " x ", shape.n, " x ", shape.k}));
    check_every_variant(gemm_case<T>(shape, 1.25F, beta, a, b, c), runs);
  }
  std::set<std::string> ran;
  for (const auto& each : runs) {
    INFO(each.first);
    CHECK(each.second.all >= count / 4);
    CHECK((each.second.split > 0) == (each.first != "gemm_tiny"));
    ran.insert(each.first);
  }
  CHECK(ran == expected_variants<T>());
}

}  // namespace

TEMPLATE_TEST_CASE("every variant of gemm matches the reference on ragged sizes", "[sanitize]",
                   ELEMENT_TYPES) {
  NEED_GPU();
  check_random_cases<TestType>(32, std::is_same<TestType, __half>::value ? 1 : 2);
}

TEMPLATE_TEST_CASE("every variant of gemm matches the reference on whole tiles", "[sanitize]",
                   ELEMENT_TYPES) {
  NEED_GPU();
  run_counts runs;
  check_every_variant(gemm_case<TestType>({plain, turned, 256, 128, 128}, 1, 0), runs);
  check_every_variant(gemm_case<TestType>({turned, plain, 256, 256, 64}, -2, 1), runs);
  // More rows of tiles than one band has.
  check_every_variant(gemm_case<TestType>({plain, plain, 2304, 136, 8}), runs);
  CHECK(!runs.empty());
}

TEMPLATE_TEST_CASE("every variant of gemm carries its sums from one stretch of k to the next",
                   "[sanitize]", float, __half) {
  NEED_GPU();
  run_counts runs;
  for (const auto& each : expected_variants<TestType>()) runs[each].all = 2;  // Next is no split.
  check_every_variant(gemm_case<TestType>({turned, plain, 8, 2, 8264}), runs);
  for (const auto& each : runs) CHECK(each.second.all - each.second.split == 3);
}

TEST_CASE("a cluster of any size adds up its splits of k, with no workspace", "[sanitize]") {
  NEED_GPU();
  if (expected_variants<__half>().count("gemm_cluster_64x64") == 0 && skipped("no sm_90a")) return;
  const device_buffer<__half> anywhere(16);
  for (int splits = 2; splits <= lf::detail::max_splits_in_cluster; ++splits) {
    const gemm_case<__half> product({turned, plain, 72, 70, 64 * splits - 8}, 0.5F,
                                    splits % 2 == 0 ? 0 : 2);
    const auto job = job_of(product.with_result_in(anywhere));
    int variants = 0;
    for (auto choice : gemm_choices(job, lf::device())) {
      if (!choice.layout.is_cluster) continue;
      ++variants;
      choice.layout.splits = splits;
      choice.layout.split_depth = 64;
      choice.plan = lf::plan(choice.variant->kernel, choice.as_work(lf::device()));
      INFO(choice.variant->label.name << " in " << splits << " splits");
      product.check([&](const auto& given) { return choice.submit(job_of(given), nullptr); });
    }
    CHECK(variants == 4);
  }
}

TEMPLATE_TEST_CASE("gemm is right with a workspace of any size, and stays within it", "[choice]",
                   ELEMENT_TYPES) {
  NEED_GPU();
  const lf::gemm_shape shape{plain, turned, 20, 30, 3000};
  const gemm_case<TestType> product(shape, 2, -1);
  const std::size_t most = *lf::gemm_workspace_bytes<TestType>(shape);
  for (const std::size_t bytes : {most, most / 9, std::size_t{3}}) {
    const device_buffer<unsigned char> workspace(bytes + 4096, 0xFF);
    product.check([&](const auto& given) {
      return gemm_case<TestType>::call_gemm(given, nullptr, {workspace.data(), bytes});
    });
    CHECK(all_equal<unsigned char>(workspace.to_host(bytes, 4096), 0xFF));
    if (lf::device().sm_count > 100 && bytes == most)
      CHECK(!all_equal<unsigned char>(workspace.to_host(), 0xFF));
  }
}

TEMPLATE_TEST_CASE("gemm is right with the variant that it picks", "[choice]", ELEMENT_TYPES) {
  NEED_GPU();
  gemm_case<TestType>({plain, turned, 136, 72, 200}).check_public_call();
  gemm_case<TestType>({turned, plain, 37, 130, 75, 2}, 2, 1, {1}, {3, 1, 2}, {5})
      .check_public_call();
}

TEMPLATE_TEST_CASE("with k or alpha 0, gemm only scales C", "[sanitize]", ELEMENT_TYPES) {
  NEED_GPU();
  const device_buffer<TestType> c(stored_as<TestType>({2, 4}));
  require_ok(lf::gemm(plain, plain, 2, 1, 0, NAN, nullptr, 2, nullptr, 1, 0.5F, c.data(), 2));
  CHECK(as_doubles(c.to_host()) == std::vector<double>{1, 2});
  for (const float beta : {0.0F, 1.0F, -3.0F})
    gemm_case<TestType>({plain, plain, 72, 9, 16}, 0, beta).check_public_call();
}

TEST_CASE("results may lie side by side, as attention's heads do") {
  NEED_GPU();
  const device_buffer<float> a(std::vector<float>{1, 10});
  const device_buffer<float> b(std::vector<float>{2, 3});
  const device_buffer<float> c(4, 0xFF);
  require_ok(lf::gemm_strided_batched(plain, plain, 1, 2, 1, 1, a.data(), 1, 1, b.data(), 1, 0, 0,
                                      c.data(), 2, 1, 2));
  CHECK(c.to_host() == std::vector<float>{2, 20, 3, 30});
}

TEST_CASE("tune_gemm times every variant, and stores one line") {
  NEED_GPU();
  const temporary_file file;
  const auto best = lf::tune_gemm<double>({turned, plain, 40, 30, 20, 2}, {file.path(), {}});
  require_ok(best);
  CHECK(best->candidates == static_cast<int>(expected_variants<double>().size()));
  CHECK_THAT(contents_of(file.path()), contains("| gemm<double> | any |"));
  CHECK_THAT(contents_of(file.path()),
             contains("| TN aligned inputs | 48 x 32 x 24, batch 2 | variant "));
  CHECK_THAT(contents_of(file.path()), contains(best->plan.name));
  CHECK_THAT(contents_of(file.path()), !contains("split k"));
  check_refused(lf::tune_gemm<float>({plain, plain, 4, 0, 4}, {file.path(), {}}),
                lf::reason::invalid_argument, {"positive"});
}
