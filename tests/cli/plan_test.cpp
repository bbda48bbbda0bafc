#include "tests/cli/harness.hpp"

TEST_CASE("plan exits 0 for a launch that fits and 1 for one that does not") {
  const outcome fits = plan_for("PX2 dGPU", {"--block", "1024"});
  CHECK(fits.code == 0);
  CHECK_THAT(fits.out, contains("1024 blocks of 1024 threads") && contains("not measured"));

  const outcome fails = plan_for("px2_igpu", {"--block", "1024"});
  CHECK(fails.code == 1);
  CHECK_THAT(fails.out, contains("Use at most 768 threads") && contains("not measured"));
  CHECK(plan_for("px2-igpu").code == 0);
}

TEST_CASE("plan --json gives the shape, or the reason") {
  const nlohmann::json fits =
      plan_for("h100", {"--block", "96", "--items", "1000", "--shared", "65536", "--json"}).json();
  CHECK(fits["version"] == 1);
  CHECK(fits["fits"] == true);
  CHECK(fits["grid"] == nlohmann::json{11, 1, 1});
  CHECK(fits["block"] == nlohmann::json{96, 1, 1});
  CHECK(fits["shared_bytes"] == 65536);
  CHECK(fits["blocks_per_sm"] == 3);
  CHECK(fits["device"]["source"] == "profile");

  const outcome fails =
      plan_for("jetson-tx2", {"--shared", "49137", "--static-shared", "16", "--json"});
  CHECK(fails.code == 1);
  CHECK(fails.json()["reason"] == "shared_memory");
  CHECK(fails.json()["max_block"] == 0);
}

TEST_CASE("plan's flags describe the kernel") {
  CHECK(plan_for("t4", {"--launch-bounds", "128", "--block", "256"}).code == 1);
  CHECK(plan_for("t4", {"--items", "1200000000"}).code == 1);
  CHECK(plan_for("t4", {"--items", "1200000000", "--wide-index"}).code == 0);
  CHECK(plan_for("t4", {"--items", "1200000000", "--strided"}).code == 0);
  CHECK(plan_for("t4", {"--block", "0100", "--json"}).json()["block"][0] == 100);
}

TEST_CASE("bad usage exits 2 and names the cause") {
  check_bad_usage(launchfit_command({}), "Usage");
  check_bad_usage(launchfit_command({"plam"}), "plam");
  check_bad_usage(launchfit_command({"plan", "--device", "t4"}), "--registers");
  check_bad_usage(launchfit_command({"plan", "--device", "t4", "--registers", "256"}), "0 to 255");
  check_bad_usage(plan_for("t4", {"--block", "0"}), "--block");
  check_bad_usage(plan_for("t4", {"--shared", "48K"}), "\"48K\" is not a whole number");
  check_bad_usage(plan_for("t4", {"--items", "-1"}), "--items");
  check_bad_usage(plan_for("t4", {"--items", "99999999999999999999"}), "--items");
  check_bad_usage(plan_for("a100", {"--static-shared", "100000"}), "give it as --shared");
  check_bad_usage(plan_for("jetson-tx3"), "Nearest: jetson-tx1, jetson-tx2");
  check_bad_usage(plan_for("gpu99"), "gpu99");
}

TEST_CASE("help has the exit codes and an example") {
  const outcome help = launchfit_command({"plan", "--help"});
  CHECK(help.code == 0);
  CHECK_THAT(help.out, contains("0 if it fits") && contains("launchfit plan --device px2-igpu"));
}

TEST_CASE("devices lists every profile") {
  const outcome listing = launchfit_command({"devices"});
  CHECK(listing.code == 0);
  for (const lf::profile_entry& entry : lf::profiles()) CHECK_THAT(listing.out, contains(entry.id));
  CHECK_THAT(launchfit_command({"devices", "px2-dgpu"}).out, contains("9 SMs assumed"));
}

TEST_CASE("a block may have three sizes") {
  CHECK(plan_for("px2-igpu", {"--block", "8x8x8", "--json"}).json()["block"] ==
        nlohmann::json{8, 8, 8});
  CHECK(plan_for("px2-igpu", {"--block", "32x32"}).code == 1);
  for (const char* block : {"8x", "x8", "8x8x8x8", "8x0"})
    check_bad_usage(plan_for("t4", {"--block", block}), "--block");
}

TEST_CASE("a launch with two faults is told of both") {
  CHECK_THAT(plan_for("px2-igpu", {"--block", "1024", "--shared", "70000"}).out,
             contains("40960 registers") && contains("70000"));
}
