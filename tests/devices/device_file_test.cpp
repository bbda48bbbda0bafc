#include "tests/cli/harness.hpp"
#include "tests/support/temporary_file.hpp"

namespace {

/// A file of format version 1. Every later release must read it as it is.
constexpr const char* stored_file = TEST_DATA "/devices/devices_version_1.json";

nlohmann::json board() { return nlohmann::json::parse(contents_of(stored_file)); }

std::string board_with(const char* key, const nlohmann::json& value) {
  nlohmann::json file = board();
  file["devices"][0][key] = value;
  return file.dump();
}

void check_rejected(const std::string& content, const std::string& cause) {
  const temporary_file file(content);
  const outcome result = plan_for(file.path());
  check_bad_usage(result, cause);
  CHECK_THAT(result.err, contains(file.path()));
}

}  // namespace

TEST_CASE("a version 1 device file is read whole") {
  CHECK(launchfit_command({"devices", stored_file, "--json"}).json()["devices"] ==
        board()["devices"]);
  CHECK(plan_for(stored_file, {"--json"}).json()["max_block"] == 768);
}

TEST_CASE("a plan from a file is never passed off as measured") {
  CHECK_THAT(plan_for(stored_file).out, contains("not measured"));
}

TEST_CASE("devices reports the same software as text and as JSON") {
  const nlohmann::json software = launchfit_command({"devices", "--json"}).json()["software"];
  if (software.is_null() && skipped("the command was built without CUDA")) return;
  if (software["cuda_runtime"].is_null()) {
    // An old runtime tells its version only if there is a driver.
    CHECK(software["cuda_driver"].is_null());
    CHECK_THAT(launchfit_command({"devices"}).out, contains("runtime none"));
    return;
  }
  const std::string runtime = software["cuda_runtime"];
  CHECK(std::stoi(runtime) >= 9);
  CHECK_THAT(launchfit_command({"devices"}).out, contains("runtime " + runtime));
}

TEST_CASE("what devices --json writes, --device reads") {
  const temporary_file all(launchfit_command({"devices", "--json"}).out);
  for (const lf::profile_entry& entry : lf::profiles()) {
    const outcome expected = plan_for(entry.id, {"--json"});
    const temporary_file one(launchfit_command({"devices", entry.id, "--json"}).out);
    CHECK(plan_for(one.path(), {"--json"}).out == expected.out);
    CHECK(plan_for(all.path() + ":" + entry.id, {"--json"}).out == expected.out);
  }
}

TEST_CASE("a file's one live GPU is chosen over its profiles, and two need a name") {
  nlohmann::json file = board();
  file["devices"].push_back(launchfit_command({"devices", "h100", "--json"}).json()["devices"][0]);
  CHECK_THAT(plan_for(temporary_file(file.dump()).path()).out, contains("Test board"));

  file["devices"][1]["source"] = "live";
  const temporary_file two(file.dump());
  check_bad_usage(plan_for(two.path()), "It has: gpu0, h100");
  check_bad_usage(plan_for(two.path() + ":gpu7"), "no device \"gpu7\"");
  CHECK_THAT(plan_for(two.path() + ":H100").out, contains("H100 SXM"));
}

TEST_CASE("a device file reads the same with a byte-order mark, CRLF or UTF-16") {
  std::string crlf;
  std::string little = "\xFF\xFE";
  std::string big = "\xFE\xFF";
  for (const char c : contents_of(stored_file)) {
    crlf += c == '\n' ? "\r\n" : std::string(1, c);
    little += {c, '\0'};
    big += {'\0', c};
  }
  for (const std::string& content : {"\xEF\xBB\xBF" + crlf, little, big}) {
    CHECK(plan_for(temporary_file(content).path()).out == plan_for(stored_file).out);
  }
  check_rejected(little.substr(0, 101), "UTF-16");
}

TEST_CASE("a bad device file is refused, naming the file and the cause") {
  check_rejected("", "empty");
  check_rejected(contents_of(stored_file).substr(0, 200), "not valid JSON");
  check_rejected("[1, 2]", "not a device file");
  check_rejected(std::string(100000, '['), "nests deeper");
  check_rejected(std::string(2000000, ' '), "larger than");
  check_rejected(R"({"format": "launchfit-devices", "version": 2})", "version is 2");
  check_rejected(R"({"format": "launchfit-devices", "version": 1, "devices": []})", "one or more");
  check_rejected(R"({"version": 1, "version": 1})", "\"version\" is given twice");
  check_rejected(board_with("sm_count", nullptr), "\"sm_count\" is missing");
  check_rejected(board_with("sm", 6.2), "\"sm\" is 6.2");
  check_rejected(board_with("sm_count", "two"), R"("sm_count" is "two")");
  check_rejected(board_with("sm_count", 4294967298), "4294967298");
  check_rejected(board_with("sm_count", 0), "sm_count is 0");
  check_rejected(board_with("integrated", "yes"), "not true or false");
  check_bad_usage(plan_for("absent.json"), "absent.json: No such file");
  check_bad_usage(plan_for("/"), "Is a directory");
}
