// The remedies beyond a plain split. What their twins compute is tested on a GPU, in tests/run.
#include "tests/preload/rescues.hpp"

TEST_CASE("a launch that no plain split mends is regrouped") {
  if (lacks_nvdisasm()) return;
  const std::string code = loading("kernels.cubin");
  check_split(run_user(code + "kernel scale launch 1000 1"), "scale: 4000 x 1");
  check_split(run_user(code + "kernel scale launch 2048 1"), "scale: 8192 x 1");
  check_split(run_user(code + "kernel rows grid 1 80000 launch 32 1"), "rows: 32 x 80000");
}

TEST_CASE("a kernel with PTX runs as a twin, which goes with its module") {
  if (lacks_nvdisasm()) return;
  const std::string code = loading("kernels.fatbin");
  const outcome spread = run_user(code + "kernel rows launch 1024 1 buffer 8 launch 1024 1 unload");
  CHECK(occurrences(spread.out, "twin: 4096 x 1 threads, in blocks of 256 x 1") == 2);
  CHECK(occurrences(spread.out, "twin unloaded") == 1);
  CHECK_THAT(spread.err, contains("runs renumbered") && contains("2 renumbered, 0 failed"));

  const outcome bounded = run_user(code + "kernel waits launch 1024 1");
  check_split(bounded, "twin: 4096 x 1");
  CHECK_THAT(bounded.err, contains("runs bounded") && contains("at most 32 registers"));
  check_split(run_user(loading("kernels.ptx") + "kernel waits launch 1024 1"), "twin: 4096 x 1");
  check_split(run_user(code + "kernel waits grid 1 80021 launch 32 1"), "twin: 2560672 x 1");
  check_split(run_user(code + "kernel scale launch 64 1", "--rescue always --remedy bound"),
              "twin: 256 x 1");
}

TEST_CASE("where a twin cannot be had, the program gets the driver's error and the reason") {
  if (lacks_nvdisasm()) return;
  const std::string launch = "kernel waits launch 1024 1";
  check_not_split(run_user(loading("kernels.cubin") + launch), "holds no PTX");
  check_not_split(
      shell()("FAKE_JIT=broken launchfit run -- driver_user " + loading("kernels.fatbin") + launch),
      "did not compile its PTX");
  check_not_split(run_user(loading("kernels.fatbin") + "kernel waits launch 2048 1"),
                  "may work together");
  check_not_split(run_user(loading("kernels.fatbin") + "buffer 4 " + launch),
                  "that launch failed too");
}

TEST_CASE("a kernel is shrunk only by its name, and that is called unproved") {
  if (lacks_nvdisasm()) return;
  const std::string steps = loading("kernels.cubin") + "kernel waits launch 1024 1";
  check_not_split(run_user(steps), "`launchfit run --shrink waits`");
  check_not_split(run_user(steps, "--shrink wait"), "no kernel that was launched is named wait");
  const outcome shrunk = run_user(steps, "--shrink other --shrink waits");
  check_split(shrunk, "waits: 2048 x 1");
  CHECK_THAT(shrunk.err, contains("unproved"));
}

TEST_CASE("shared memory that the GPU has is opted in to, and the rest is explained") {
  const std::string kernel = loading("kernels.cubin") + "kernel waits ";
  const outcome opted = run_user(kernel + "shared 60000 launch 32 1");
  check_split(opted, "waits: 128 x 1");
  CHECK_THAT(opted.err, contains("has opted in"));
  CHECK_THAT(run_user(kernel + "opt-in 70000").err,
             contains("cannot opt in to 70000 bytes") && contains("65536"));
  CHECK_THAT(run_user(kernel + "grid 0 1 launch 32 1").err, contains("empty grid"));
}
