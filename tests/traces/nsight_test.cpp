// The reports in nsight/ are from ncu 2025.3 on an H200, with --csv --section LaunchStats and base
// units, and with --page raw or --print-summary. The program launches one kernel with 65,540
// dynamic and 4,400 static bytes of shared memory, and another twice with 1024 threads.
#include "tests/audit/harness.hpp"

namespace {

std::string report(const std::string& name) {
  return contents_of(TEST_DATA "/traces/nsight/" + name + ".csv");
}

nlohmann::json findings_in(const std::string& csv) {
  return findings("jetson-tx2", {"--trace", temporary_file(csv).path()});
}

}  // namespace

TEST_CASE("a report of Nsight Compute is a trace") {
  const nlohmann::json launches = findings_in(report("details"));
  REQUIRE(launches.size() == 2);
  CHECK(launches[0]["name"] == "stage_tile(float *)");
  CHECK(launches[0]["result"] == "fails");
  CHECK(launches[0]["dynamic_shared_bytes"] == 65540 + 4400);
  CHECK(launches[0]["block"] == nlohmann::json{32, 8, 1});
  CHECK(launches[0]["grid"] == nlohmann::json{12, 5, 1});
  CHECK(launches[1]["result"] == "likely_fails");
  CHECK(launches[1]["architecture"] == "sm_90");
  CHECK(launches[1]["registers"] == 46);
  CHECK(launches[1]["launches"] == 2);
  CHECK(audit("h100", {"--trace", TEST_DATA "/traces/nsight/details.csv"}).code == 0);
}

TEST_CASE("a report reads the same on either page, in any locale, and from a spreadsheet") {
  const std::string details = report("details");
  const nlohmann::json expected = findings_in(details);
  CHECK(findings_in(report("raw")) == expected);
  CHECK(findings_in("[1/3] The program's own output\n" + details) == expected);
  CHECK(findings_in("\xEF\xBB\xBF" + replaced(details, "\n", "\r\n")) == expected);
  CHECK(findings_in(replaced(replaced(details, "\",\"", "\";\""), "\",\n", "\"\n")) == expected);
  for (const char* number : {"65540", "65.540", "65\u202F540", "65,540.00"})
    CHECK(findings_in(replaced(details, "65,540", number)) == expected);
  CHECK(findings_in(details + report("raw"))[1]["launches"] == 4);
}

TEST_CASE("a report that lacks a figure, or rounds it, is refused") {
  const auto check = [](const std::string& csv, const char* cause) {
    check_unreadable(csv, cause, "--trace");
  };
  const std::string details = report("details");
  check(report("summary"), "leave out --print-summary");
  check(replaced(details, "Registers Per Thread", "Other"), "--section LaunchStats");
  check(replaced(details, R"("byte/block","65,540")", R"("Kbyte/block","65.54")"),
        "--print-units base");
  check(replaced(details, "65,540", "n/a"), "line 13: \"n/a\" is not a whole number");
  check(replaced(details, "9.0", "Hopper"), "line 5: \"Hopper\" is not a compute capability");
  check(details.substr(0, details.find("65,540") + 2), "line 13: it is truncated");
  check(details.substr(0, details.find("\"0\"")), "no CUDA kernel");
}

TEST_CASE("a note says when the files have no kernel of a traced name") {
  const outcome result = audit("px2-igpu", {"--trace", TEST_DATA "/traces/nsight/details.csv",
                                            TEST_DATA "/code/px2_build.log"});
  CHECK_THAT(result.out, contains("no kernel for 2 launch shapes") && contains("mangled"));
}
