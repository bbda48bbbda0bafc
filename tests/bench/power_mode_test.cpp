#include "bench/harness/power_mode.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/temporary_file.hpp"

TEST_CASE("a Jetson's power mode is read by name, or else by number") {
  const temporary_file modes(
      "# < POWER_MODEL ID=8 NAME=OLD >\n< PARAM TYPE=FILE NAME=CPU_ONLINE >\n"
      "< POWER_MODEL ID=0 NAME=MAXN >\nCPU_ONLINE CORE_0 1\n< POWER_MODEL ID=8 NAME=MODE_20W_6CORE "
      ">\n");
  const auto mode_from = [&](const std::string& status) {
    return bench::power_mode(temporary_file(status).path(), modes.path());
  };
  CHECK(mode_from("pmode:0008 fmode:quiet") == "MODE_20W_6CORE");
  CHECK(mode_from("pmode:0000") == "MAXN");
  CHECK(mode_from("pmode:0003") == "mode 3");
  CHECK(mode_from("something else").empty());
  CHECK(bench::power_mode("no such file").empty());
}
