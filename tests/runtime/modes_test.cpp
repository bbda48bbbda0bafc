#include "tests/runtime/harness.hpp"

TEST_CASE("every mode reaches the driver, from work and from a plan") {
  fake::start_on(fake::h100);
  const void* const kernel = fake::new_kernel(32);
  const lf::work work = lf::cover(1000, 70).cluster(2, 4).cooperative().programmatic_dependency();
  const bool by_plan = GENERATE(false, true);
  require_ok(by_plan ? lf::try_launch(kernel, lf::plan(kernel, work), nullptr)
                     : lf::try_launch(kernel, work, nullptr));
  const lf::launch_modes& modes = fake::self().last.modes;
  CHECK(modes.cluster == lf::dims{2, 4, 1});
  CHECK((modes.cooperative && modes.programmatic_dependency));
}

TEST_CASE("a compile-time cluster shapes the grid of work that does not mention it") {
  fake::start_on(fake::h100);
  fake::kernel_info info;
  info.resources.cluster = {3, 1, 1};
  const void* const kernel = fake::new_kernel(info);
  require_ok(lf::try_launch(kernel, lf::cover(1), nullptr));
  CHECK(fake::self().last.grid == lf::dims{3, 1, 1});
}

TEST_CASE("a cooperative grid fits the SMs that its stream has") {
  fake::start_on(fake::h100);
  const void* const kernel = fake::new_kernel(32);
  const lf::work work = lf::strided(1 << 28).block(256).cooperative();
  require_ok(lf::try_launch(kernel, work, fake::green_stream()));
  CHECK(fake::self().last.grid.x == 8 * fake::green_sms);
  CHECK(fake::self().last.modes.cooperative);

  const lf::launch_plan whole = lf::plan(kernel, work);
  CHECK(whole.grid.x == 8 * 132);
  check_refused(lf::try_launch(kernel, whole, fake::green_stream()), lf::reason::not_resident,
                {"1056 cooperative blocks", "at most 64 fit on the 8 SMs"});

  const auto variants = {lf::variant(kernel, lf::exact(65, 256).cooperative()),
                         lf::variant(kernel, work)};
  CHECK(lf::first_fit(variants).index == 0);
  CHECK(lf::first_fit(variants, fake::green_stream()).index == 1);
}

TEST_CASE("cooperative clusters take the driver's word for how many are resident") {
  fake::start_on(fake::h100);
  const lf::work work = lf::strided(1 << 28).block(256).shared(200000).cluster(8).cooperative();
  CHECK(lf::plan(fake::new_kernel(32), work).grid.x == fake::sms_in_clusters);
}

TEST_CASE("a GPU without cooperative launches refuses them, and its neighbour does not") {
  const void* const kernel = fake::new_kernel(32);
  fake::start_on(fake::px2_integrated);
  check_refused(lf::try_launch(kernel, lf::cover(1).cooperative(), nullptr),
                lf::reason::launch_mode);
  CHECK(fake::self().attempts == 0);
  fake::start_on(fake::px2_discrete);
  require_ok(lf::try_launch(kernel, lf::cover(1).cooperative(), nullptr));
}
