// What the report holds, and which findings decide its exit status.
#include "src/io/strings.hpp"
#include "tests/audit/harness.hpp"

namespace {

outcome audit_log(const std::string& log, std::vector<std::string> options = {}) {
  const temporary_file file(log);
  options.push_back(file.path());
  return audit("jetson-tx2", options);
}

std::string old_faults() {
  return logged("blur", 62, 40) + logged("warp", 62, 64) + logged("copy", 62, 8);
}

}  // namespace

TEST_CASE("the JSON keeps every field and value of release 0.1.0's") {
  const auto check = [](const char* stored, const std::vector<std::string>& arguments) {
    const nlohmann::json now = audit("px2-igpu", arguments).json().flatten();
    const nlohmann::json released = nlohmann::json::parse(contents_of(stored)).flatten();
    for (auto field = released.begin(); field != released.end(); ++field) {
      CAPTURE(field.key());
      REQUIRE(now.count(field.key()) == 1);
      // Paths and wording may change.
      const bool is_prose =
          cli::matches_any(field.key(), {"*/@(file|fix|cause|evidence)", "*/notes/*"});
      CHECK(now[field.key()].type() == field->type());
      if (!is_prose) CHECK(now[field.key()] == *field);
    }
  };
  check(TEST_DATA "/audit/version_1/log.json",
        {TEST_DATA "/code/px2_build.log", "--filter", "filter", "--json"});
  const temporary_file trace(trace_of({kernel_event("up", 40, 1024)}));
  check(TEST_DATA "/audit/version_1/trace.json", {"--trace", trace.path(), "--json"});
}

TEST_CASE("excluded kernels are counted, and not judged") {
  CHECK(audit_log(old_faults(), {"--exclude", "blur"}).code == 1);
  const outcome result = audit_log(old_faults(), {"--exclude", "blur", "--exclude", "ar"});
  CHECK(result.code == 0);
  CHECK_THAT(result.out, contains("1 kernel, 1 fitting; 2 excluded."));
  check_bad_usage(audit_log(logged("blur", 62, 40), {"--exclude", "blur"}), "leaves no kernel");
  check_bad_usage(audit_log(old_faults(), {"--exclude", ""}), "it is empty");
}

TEST_CASE("with a baseline, only what is new fails") {
  const temporary_file known(audit_log(old_faults(), {"--json"}).out);
  const auto since = [&](const std::string& log) {
    return audit_log(log, {"--baseline", known.path()});
  };
  CHECK(since(old_faults()).code == 0);
  CHECK_THAT(since(old_faults()).out, contains("FAILS (known)") && contains("2 in the baseline"));
  CHECK(since(logged("blur", 62, 48)).code == 0);
  CHECK(since(old_faults() + logged("added", 62, 40)).code == 1);
  CHECK(since(logged("blur", 62, 40) + logged("copy", 62, 40)).code == 1);
  CHECK(since(logged("blur", 61, 40)).code == 2);

  SECTION("it excuses neither another block nor another device") {
    CHECK(audit_log(old_faults(), {"--baseline", known.path(), "--block", "1000"}).code == 1);
    const outcome other =
        audit("px2-igpu", {temporary_file(old_faults()).path(), "--baseline", known.path()});
    CHECK(other.code == 1);
    CHECK_THAT(other.out, contains("The baseline has no px2-igpu"));
  }
}

TEST_CASE("a baseline never excuses a kernel whose figures are unknown") {
  const std::string cut =
      logged("copy", 62, 8) + "ptxas info : Compiling entry function 'k' for 'sm_62'\n";
  const temporary_file known(audit_log(cut, {"--json"}).out);
  CHECK(audit_log(cut, {"--baseline", known.path()}).code == 2);
}

TEST_CASE("release 0.1.0's JSON serves as a baseline") {
  const char* const log = TEST_DATA "/code/px2_build.log";
  const char* const stored = TEST_DATA "/audit/version_1/log.json";
  CHECK(audit("px2-igpu", {log, "--filter", "filter", "--baseline", stored}).code == 0);
}

TEST_CASE("a bad baseline is named, with the cause") {
  const auto check = [](const std::string& content, const char* cause) {
    const temporary_file file(content);
    check_bad_usage(audit_log(old_faults(), {"--baseline", file.path()}),
                    file.path() + ": " + cause);
  };
  const std::string good = audit_log(old_faults(), {"--json"}).out;
  check("", "it is empty");
  check(good.substr(0, good.size() / 2), "it is not valid JSON");
  check(launchfit_command({"devices", "t4", "--json"}).out, "it is not a baseline");
  check(R"({"format": "launchfit-audit", "version": 2})", "its format version is 2");
  check(R"({"devices": [{"kernels": [{"result": 7}]}]})", "it is not a baseline");
}

TEST_CASE("the automatic block says what it cannot see") {
  CHECK_THAT(audit_log(old_faults(), {"--block", "auto"}).out,
             contains("cannot see a block that the launch pins"));
}
