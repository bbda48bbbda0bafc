// The variables are read once, so CMakeLists.txt gives each of these a process with its own.
#include <cstdlib>

#include "tests/runtime/harness.hpp"
#include "tests/support/standard_error.hpp"

TEST_CASE("emulation plans and refuses within the profile's limits", "[.emulation]") {
  fake::start_on(fake::h100);
  const void* const kernel = fake::new_kernel(40);
  CHECK(lf::device().source == lf::limits_source::emulated);
  CHECK(lf::device().sm_count == 2);
  CHECK(lf::max_block(kernel) == 768);
  CHECK_THAT(lf::explain(lf::plan(kernel, lf::cover(1))), contains("Emulated"));

  const lf::status refused = lf::try_launch(kernel, lf::exact(1, 1024), nullptr);
  check_refused(refused, lf::reason::registers, {"DRIVE PX2 iGPU, emulated on Fake H100", "768"});
  CHECK_THAT(refused.message(), !contains("__launch_bounds__"));
  check_refused(lf::try_plan(kernel, lf::cover(1).shared(49153)), lf::reason::shared_memory);
  check_refused(lf::try_plan(kernel, lf::cover(1).requires_sm(70)), lf::reason::architecture);

  unsetenv("LAUNCHFIT_EMULATE");
  CHECK(lf::device(3).source == lf::limits_source::emulated);
}

TEST_CASE("emulation never lifts the real GPU's limits", "[.emulating-a-larger-gpu]") {
  fake::start_on(fake::px2_integrated);
  const void* const kernel = fake::new_kernel(40);
  CHECK(lf::max_block(kernel) == 768);
  require_ok(lf::try_launch(kernel, lf::cover(1).shared(49152), nullptr));
  check_refused(lf::try_plan(kernel, lf::cover(1).shared(65536)), lf::reason::shared_memory);
  check_refused(lf::try_plan(kernel, lf::cover(1).requires_sm(80)), lf::reason::architecture);
}

TEST_CASE("an unknown profile to emulate refuses the launch", "[.unknown-emulation]") {
  fake::start_on(0);
  check_refused(lf::try_launch(fake::new_kernel(16), lf::cover(1), nullptr),
                lf::reason::unknown_profile,
                {"LAUNCHFIT_EMULATE", "jetson-nanno", "Nearest: jetson-nano"});
}

TEST_CASE("the log has each distinct plan once, and is bounded", "[.logging]") {
  const void* const kernel = fake::new_kernel(40);
  const std::string repeated = stderr_of([&] {
    in_threads(4, [&](int thread) {
      fake::start_on(thread % 2);
      for (int i = 0; i < 50; ++i) lf::launch(kernel, lf::exact(1 + i % 3, 64), nullptr);
      return 0;
    });
  });
  CHECK(lines_in(repeated) == 6);
  CHECK_THAT(repeated,
             contains("launchfit: sample on Fake DRIVE PX2 iGPU (sm_62): 3 blocks of 64"));

  const std::string endless = stderr_of([&] {
    for (int i = 1; i <= 12000; ++i) lf::launch(kernel, lf::exact(i, 32), nullptr);
  });
  CHECK(lines_in(repeated + endless) == 10001);
  CHECK_THAT(endless, contains("later ones are not"));
}

TEST_CASE("nothing is logged unless asked for") {
  fake::start_on(0);
  CHECK(stderr_of([] { lf::launch(fake::new_kernel(16), lf::cover(1), nullptr); }).empty());
}
