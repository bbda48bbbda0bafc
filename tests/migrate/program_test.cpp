// launches.cu, which the build has migrated and compiled.
#include "tests/run/harness.hpp"

TEST_CASE("every form of launch was rewritten") {
  CHECK_THAT(contents_of(BUILT_DATA "/migrate/migrated.log"),
             contains("19 sites: 17 split, 2 exact, 0 left alone."));
}

TEST_CASE("on a GPU, the migrated program computes what it did before") {
  const shell run(shell::driver::real);
  const outcome before = run("launches_before");
  if (before.code == 77 && std::getenv("LAUNCHFIT_REQUIRE_GPU") == nullptr && skipped("no GPU"))
    return;
  REQUIRE(before.code == 0);
  CHECK(occurrences(before.out, " failed") == 1);
  CHECK_THAT(before.out, contains("too large failed"));

  const outcome after = run("launches_after");
  CHECK(after.out == before.out);
  CHECK_THAT(after.err, contains("2048"));
  const outcome emulated = run("LAUNCHFIT_EMULATE=px2-igpu launches_after");
  CHECK(emulated.out == before.out);
}
