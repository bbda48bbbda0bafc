// A program is rescued however it is started, and however it reaches the driver.
#include "tests/preload/rescues.hpp"

namespace {

std::string user() { return std::string("driver_user ") + one_launch; }

}  // namespace

TEST_CASE("closed streams and a missing TMPDIR stop no rescue") {
  if (lacks_nvdisasm()) return;
  const shell run;
  CHECK_THAT(run("launchfit run -- " + user() + " <&- >&-").err, contains("1 split, 0 failed"));
  check_split(shell()("launchfit run -- " + user() + " <&- 2>&-"));
  check_split(shell()("TMPDIR=/absent launchfit run -- " + user()));
}

TEST_CASE("a run within a run rescues once") {
  if (lacks_nvdisasm()) return;
  const outcome result = shell()("launchfit run -- launchfit run -- " + user());
  check_split(result);
  CHECK(occurrences(result.err, "does not fit") == 1);
}

TEST_CASE("a program is rescued after its launcher has ended") {
  if (lacks_nvdisasm()) return;
  check_split(
      shell()("mkfifo go done; export code\n"
              "launchfit run -- setsid -f sh -c 'read -r _ < go; " +
              user() +
              " > done'\n"
              "sleep 1.5; echo > go; cat done"));
}

TEST_CASE("a program that is a container's first process is rescued") {
  const std::string container = "unshare --map-root-user --pid --fork --mount-proc ";
  const shell run;
  if (lacks_nvdisasm() || (run(container + "true").code != 0 && skipped("no namespaces"))) return;
  CHECK(run(container + "launchfit run -- sh -c 'echo $$'").out == "1\n");
  check_split(run(container + "launchfit run -- " + user()));
}

TEST_CASE("a library that was opened with RTLD_DEEPBIND is rescued") {
  if (lacks_nvdisasm()) return;
  check_split(shell()(
      R"(launchfit run -- loader_user deep "$code/libloader_plugin.so" "$code/kernels.cubin")"));
}

TEST_CASE("threads may make their first calls while a constructor makes its own") {
  const outcome result = shell()(R"(LAUNCH_IN_CONSTRUCTOR=1 launchfit run -- bash -c '
      for try in {1..200}; do timeout 60 loader_user race "$code/libloader_plugin.so" || exit; done')");
  CHECK(result.code == 0);
  CHECK_THAT(result.err, contains("1000 launches"));
}

TEST_CASE("a program that probes for a function finds what the driver has") {
  const shell run;
  const std::string old_driver = "LD_LIBRARY_PATH=$code/old_driver:$LD_LIBRARY_PATH ";
  CHECK(run(old_driver + "launchfit run -- loader_user probe cuLaunchKernelEx").out ==
        "no\nno\nno\n");
  CHECK(run(old_driver + "launchfit run -- loader_user probe cuLaunchKernel").out ==
        "no\nyes\nyes\n");
}

TEST_CASE("the machine's own GPU is read through its driver, however old") {
  const outcome result = shell()(
      "LD_LIBRARY_PATH=$code/old_driver FAKE_SM=62 launchfit plan --device gpu0 --registers 48 "
      "--block 1024");
  CHECK(result.code == 1);
  CHECK_THAT(result.out, contains("Fake GPU (sm_62)") && contains("at most 640"));
}
