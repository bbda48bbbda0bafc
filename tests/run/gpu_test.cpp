// `launchfit run` with the real driver and runtime.
#include "tests/run/harness.hpp"

namespace {

bool lacks_gpu(const outcome& alone) {
  const char* const required = std::getenv("LAUNCHFIT_REQUIRE_GPU");
  REQUIRE((alone.code != 77 || required == nullptr || std::string(required) != "1"));
  return (alone.code == 77 && skipped("no GPU")) || lacks_nvdisasm();
}

}  // namespace

TEST_CASE("a real program is rescued, in a graph capture too") {
  const std::string program = GENERATE("real_launches", "real_launches_shared");
  const shell run(shell::driver::real);
  const outcome alone = run(program);
  if (lacks_gpu(alone)) return;
  CHECK_THAT(alone.out, contains("too many resources"));
  const outcome rescued = run("launchfit run -- " + program);
  CHECK(rescued.out == "All are right.\n");
  CHECK_THAT(rescued.err, contains("14 launches, 14 split, 0 failed"));
  CHECK(run("launchfit run --rescue never -- " + program).out == alone.out);
}

TEST_CASE("a real program's recording names the line of each launch") {
  const std::string program = GENERATE("real_launches", "real_launches_shared");
  const shell run(shell::driver::real);
  if (lacks_gpu(run(program))) return;
  const outcome audited =
      run("launchfit run --record trace.json -- " + program +
          " >&2\n"
          "launchfit audit --trace trace.json --device jetson-tx2 --json \"$(command -v " +
          program + ")\"");
  const nlohmann::json launches = audited.json()["devices"][0]["kernels"];
  REQUIRE(launches.size() == 6);
  for (const nlohmann::json& launch : launches) {
    CHECK(launch["library"] == PROGRAMS "/" + program);
    const std::string site = launch["site"];
    const std::string line = site.substr(site.rfind(':') + 1);
    CHECK_THAT(run("sed -n " + line + "p '" + site.substr(0, site.rfind(':')) + "'").out,
               contains("<<<") || contains("cudaLaunchKernelEx") || contains("NodeSetParams"));
    CHECK_THAT(launch["fix"].get<std::string>(), contains("launchfit run"));
  }
}

TEST_CASE("each kind of failing launch is rescued, however it is made") {
  const shell run(shell::driver::real);
  const outcome alone = run("failing_launches");
  if (lacks_gpu(alone)) return;
  CHECK_THAT(alone.out, contains("\n0 are right"));
  const outcome rescued = run("launchfit run -- failing_launches");
  INFO(rescued.err);
  CHECK(rescued.out == "60 are right, and 6 blocks were counted.\n");
  for (const char* part :
       {"same threads", "renumbered", "bounded", "opted in", "empty grid", " 1 failed"})
    CHECK_THAT(rescued.err, contains(part));
}
