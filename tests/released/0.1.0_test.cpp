// Uses what the manual of 0.1.0 (commit 40e764f) promised, and passes with that release's headers.
// With them, the case [writes-0.1.0] wrote 0.1.0.tuning.
#include <array>
#include <launchfit/driver.hpp>
#include <launchfit/launchfit.hpp>
#include <launchfit/model.hpp>
#include <launchfit/tuning/tune.hpp>
#include <launchfit/tuning/verify.hpp>
#include <list>

#include "tests/runtime/timed_kernels.hpp"
#include "tests/support/standard_error.hpp"

namespace {

void store(float* out, int n, float value) { std::fill_n(out, n, value); }

/// One for each kind and modifier that a tuning file names.
std::vector<lf::work> tuned_works() {
  return {lf::cover(38400),
          lf::strided(50000000).wide_index(),
          lf::blocks(900).max_block(512).min_block(64),
          lf::blocks(30, 40).shared_per_warp(4),
          lf::strided(9000000).block_x(64),
          lf::strided(900000).block(64).grid_yz(3, 2),
          lf::cover(1920, 20).block_x(64).any_warp_multiple(),
          lf::cover(300, 300, 300).shared(100).shared_per_thread(8).named("a|b"),
          lf::cover(40000).shared_for([](dim3 block) { return 4 * block.x; }).requires_sm(80),
          lf::strided(40000000).cluster(2).cooperative().programmatic_dependency()};
}

std::vector<lf::kernel_variant<const void*>> slow_and_fast() {
  return {
      lf::variant(fake::new_kernel(fastest_at({64}, 0, 900e-6)), lf::cover(70000).named("slow")),
      lf::variant(fake::new_kernel(fastest_at({64})), lf::cover(70000).named("fast"))};
}

}  // namespace

TEST_CASE("0.1.0: launching") {
  fake::start_on(fake::h100);
  fake::add_function(store);
  float out[3] = {};
  lf::launch(store, lf::cover(3), nullptr, out, 3, 1);
  const lf::status launched =
      lf::try_launch(store, lf::exact({8, 4}, dim3(256)), 0, out, 2, 2);  // NOLINT
  CHECK((launched.ok() && launched && launched.message().empty() && launched.cuda_error() == 0));
  lf::launch(store, lf::plan(store, lf::strided(1)), cudaStreamPerThread, out, 1, 3);
  CHECK((out[0] == 3 && out[1] == 2 && out[2] == 1));

  float* pointer = out;
  int n = 1;
  float value = 4;
  void* arguments[] = {static_cast<void*>(&pointer), &n, &value};
  const void* const address = lf::kernel_handle(store).address();
  lf::launch(address, lf::blocks(2, 3), nullptr, arguments);
  lf::launch(static_cast<CUfunction>(const_cast<void*>(address)), lf::cover(1), nullptr, arguments);
  CHECK(out[0] == 4);

  try {
    lf::throw_if_failed(lf::try_launch(store, lf::exact(1, 2048), nullptr, out, 0, 0));
    FAIL("it was not refused");
  } catch (const lf::error& refused) {
    CHECK(lf::to_string(refused.code()) == std::string("block_size"));
  }
  CHECK(static_cast<int>(lf::reason::tuning_file) == 24);
}

TEST_CASE("0.1.0: planning") {
  fake::start_on(fake::px2_integrated);
  const void* const kernel = fake::new_kernel(40);
  const lf::result<lf::launch_plan> plan =
      lf::try_plan(kernel, lf::cover(99, 99).block(32, 4).shared(8));
  const dim3 grid = plan.value().grid;
  CHECK((grid.x == 4 && grid.y == 25 && plan->shared_bytes == 8 && !(*plan).empty()));
  CHECK((plan->occupancy() > 0 && plan->blocks_per_sm > 0 && !plan->modes.any()));
  CHECK_THAT(lf::explain(*plan), contains(plan->gpu.name) && contains(plan->name));
  CHECK((lf::max_block(kernel) == 768 && *lf::try_max_block(kernel) == 768));
  CHECK((lf::resources(kernel).registers == 40 && lf::try_resources(kernel).ok()));
  CHECK((lf::device().sm == 62 && lf::device(fake::h100).sm == 90 && lf::try_device(0)->sm == 61));

  const lf::kernel_resources resources{40, 0, 1, 1024, 0, {0, 0, 0}};
  const lf::launch_modes modes{{2, 1, 1}, true, false};
  const lf::device_limits board = lf::profile("PX2 iGPU");
  CHECK((modes.has_cluster() && lf::validate(board).ok() && lf::validate(resources).ok()));
  CHECK(lf::max_block(board, resources) == 768);
  CHECK(lf::plan(board, resources, lf::blocks(5)).grid == lf::dims{5});
  CHECK(lf::blocks_per_sm(board, resources, 8 * lf::warp_size) == 6);
  const std::vector<lf::profile_entry>& profiles = lf::profiles();
  CHECK(lf::try_profile(profiles.front().id)->sm == profiles.front().limits.sm);
}

TEST_CASE("0.1.0: variants in every kind of list, and verify") {
  fake::start_on(fake::h100);
  fake::add_function(store);
  using variant = lf::kernel_variant<decltype(&store)>;
  const variant large = lf::variant(store, lf::exact(1, 2048));
  const variant small{store, lf::exact(1, 32)};
  const variant plain[] = {large, small};
  CHECK(lf::first_fit({large, small}).index == 1);
  CHECK(lf::first_fit(plain, nullptr).kernel == store);
  CHECK(lf::first_fit(std::array<variant, 2>{{large, small}}).plan.block == lf::dims{32});
  CHECK(lf::try_first_fit(std::list<variant>{large}).code() == lf::reason::no_variant);

  float out[3] = {};
  CHECK(lf::verify(store, lf::blocks(3), {lf::buffer(out, 3).within(1e-3, 0)}, nullptr, out, 3,
                   1) == 7);
}

TEST_CASE("0.1.0: tuning", "[.writes-0.1.0]") {
  fake::start_on(fake::h100);
  const void* const kernel = fake::new_kernel(fastest_at({64}, 600));
  for (const lf::work& work : tuned_works())
    CHECK(lf::tune(kernel, work, {}, nullptr).candidates > 1);
  CHECK(lf::tune(slow_and_fast(), {}, nullptr, launch_choice).index == 1);
}

TEST_CASE("0.1.0: every entry of its tuning file is used", "[.opens-0.1.0]") {
  fake::start_on(fake::h100);
  const void* const kernel = fake::new_kernel(fastest_at({64}, 600));
  std::string shapes;
  const std::string warnings = stderr_of([&] {
    for (const lf::work& work : tuned_works()) {
      lf::launch(kernel, work, nullptr);
      shapes += std::to_string(fake::self().last.grid.count()) + "x" +
                std::to_string(fake::self().last.block.count()) + " ";
    }
    CHECK(lf::first_fit(slow_and_fast()).index == 1);
  });
  CHECK(warnings.empty());
  // Each differs from the untuned shape.
  CHECK(shapes == "600x64 528x64 900x64 1200x64 528x64 528x64 600x64 28500x1024 625x64 528x64 ");
}
