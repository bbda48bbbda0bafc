#include <launchfit/planner/kernel_name.hpp>

#include "tests/model/kernels.hpp"

TEST_CASE("explain gives the occupancy, the limiting resource and the arithmetic") {
  const lf::launch_plan plan =
      planned("px2-igpu", lf::cover(100000).block(256).named("scale"), kernel_with(40));
  CHECK(plan.occupancy() == 0.75);
  CHECK(lf::explain(plan) ==
        "scale on DRIVE PX2 iGPU (sm_62): 391 blocks of 256 threads.\n"
        "Occupancy 75%: 6 blocks per SM, limited by registers.\n"
        "  threads: 256 of an SM's 2048, room for 8 blocks\n"
        "  registers: 40 per thread take 10240 of an SM's 65536, room for 6 blocks\n"
        "  block slots: 1 of an SM's 32, room for 32 blocks\n"
        "A wave on 2 SMs is 12 blocks; the grid takes 33 waves.\n"
        "Modelled from a profile, not measured.");
}

TEST_CASE("explain names each kind of limit") {
  CHECK_THAT(lf::explain(planned("h100", lf::exact(1, 32))), contains("limited by block slots."));
  CHECK_THAT(lf::explain(planned("h100", lf::exact(1, 1024))), contains("limited by threads."));
  CHECK_THAT(lf::explain(planned("h100", lf::exact(1, 64).shared(65536))),
             contains("limited by shared memory.") && contains("(opted in)"));
  lf::kernel_resources kernel = kernel_with(16);
  kernel.barriers = 16;
  CHECK_THAT(lf::explain(planned("h100", lf::exact(1, 64), kernel)),
             contains("limited by barriers."));
  CHECK_THAT(lf::explain(planned("h100", lf::cover(0))), contains("nothing is launched"));
}

TEST_CASE("a symbol becomes the name that its author wrote") {
  using lf::detail::short_kernel_name;
  CHECK(short_kernel_name("_Z5scaleIfEvPT_i") == "scale<float>");
  CHECK(short_kernel_name("_ZN2my12_GLOBAL__N_15applyEPFviE") == "my::apply");
  CHECK(short_kernel_name("f") == "f");
  CHECK(short_kernel_name("_Zbroken") == "_Zbroken");
}
