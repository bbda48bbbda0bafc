#include "tests/audit/harness.hpp"

namespace {

outcome audit_trace(const char* device, const std::string& trace) {
  return audit(device, {"--trace", temporary_file(trace).path()});
}

nlohmann::json findings_in(const char* device, const std::string& trace) {
  return findings(device, {"--trace", temporary_file(trace).path()});
}

std::string logged(const std::string& symbol, int sm, int registers) {
  return "ptxas info    : Compiling entry function '" + symbol + "' for 'sm_" + std::to_string(sm) +
         "'\nptxas info    : Used " + std::to_string(registers) + " registers\n";
}

}  // namespace

TEST_CASE("a trace's launches are judged at their real blocks") {
  const nlohmann::json host_event{
      {"cat", "cpu_op"}, {"name", "aten::add"}, {"args", {{"Input Dims", {{1, 2}}}}}};
  const std::string trace = trace_of({kernel_event("up", 40, 256), host_event,
                                      kernel_event("up", 40, 1024), kernel_event("up", 40, 1024)});
  const nlohmann::json launches = findings_in("px2-igpu", trace);
  REQUIRE(launches.size() == 2);
  CHECK(launches[0]["result"] == "likely_fails");
  CHECK(launches[0]["estimate"] == true);
  CHECK(launches[0]["architecture"] == "sm_90");
  CHECK(launches[0]["launches"] == 2);
  CHECK(launches[0]["max_block"] == 768);
  CHECK(launches[1]["result"] == "likely_fits");
  CHECK(launches[1]["block"] == nlohmann::json{256, 1, 1});
  CHECK(audit_trace("px2-igpu", trace).code == 1);
  CHECK(audit_trace("px2-dgpu", trace).code == 0);
  CHECK(findings_in("px2-igpu", gzipped(trace)) == launches);
}

TEST_CASE("a trace gives a verdict on its own architecture, and where registers play no part") {
  CHECK(findings_in("h100", trace_of({kernel_event("k", 64, 1024)}))[0]["result"] == "fits");

  const nlohmann::json tile = findings_in(
      "jetson-nano",
      trace_of({kernel_event("k", 200, 256, 100), kernel_event("k", 200, 256, 65536)}))[0];
  CHECK(tile["result"] == "fails");
  CHECK(tile["registers"] == 200);
  CHECK_THAT(tile["cause"].get<std::string>(), contains("65536"));

  nlohmann::json tall = kernel_event("k", 8, 32);
  tall["args"]["grid"] = {1, 70000, 1};
  CHECK(findings_in("t4", trace_of({kernel_event("k", 8, 32), tall}))[0]["result"] == "fails");
  tall["args"]["registers per thread"] = 128;
  CHECK(findings_in("px2-igpu", trace_of({tall}))[0]["max_block"] == 256);
}

TEST_CASE("given code for the target, a trace takes its register counts from there") {
  const temporary_file trace(
      trace_of({kernel_event("filter", 32, 1024), kernel_event("elsewhere", 32, 1024),
                kernel_event("void mixer<4>(unsigned int *, int)", 200, 1024)}));
  const nlohmann::json launches =
      findings("px2-igpu", {"--trace", trace.path(), TEST_DATA "/px2_build.log"});
  CHECK(named(launches, "filter")["result"] == "fails");
  CHECK(named(launches, "filter")["architecture"] == "sm_62");
  CHECK(named(launches, "mixer")["result"] == "fits");
  CHECK(named(launches, "elsewhere")["result"] == "likely_fits");
}

TEST_CASE("a bare list of events, with older names, is a trace too") {
  nlohmann::json event = kernel_event("k", 40, 1024);
  event["cat"] = "Kernel";
  const nlohmann::json launch = findings_in("px2-igpu", nlohmann::json::array({event}).dump())[0];
  CHECK(launch["result"] == "likely_fails");
  CHECK(launch["architecture"].is_null());
}

TEST_CASE("a name cannot steer the terminal") {
  CHECK_THAT(audit_trace("h100", trace_of({kernel_event("a\033[2Jb", 8, 32)})).out,
             contains("a?[2Jb"));
}

TEST_CASE("a bad trace is named, with the cause") {
  const auto check = [](const std::string& content, const char* cause) {
    check_unreadable(content, cause, "--trace");
  };
  const std::string good = trace_of({kernel_event("k", 8, 32)});
  check("", "empty");
  check(good.substr(0, good.find("traceEvents") + 3), "truncated");
  check(good.substr(0, good.size() - 1), "truncated");
  check(gzipped(good).substr(0, 60), "truncated");
  check("ptxas info", "not valid JSON");
  check(R"({"a": 1})", "not a profiler trace");
  check("7", "not a profiler trace");
  check(trace_of({}), "no CUDA kernel");
  check(std::string(100, '['), "nests deeper than 64");
  check("[\"" + std::string(std::size_t{17} << 20U, 'x'), "longer than 16 MiB");
  check(trace_of({kernel_event("k", 999, 32)}), "registers per thread");
  check(trace_of({kernel_event("", 8, 32)}), "\"name\"");
  check(trace_of({kernel_event("k", 8, 0)}), "\"block\"");
}

TEST_CASE("of two kernels that a trace cannot tell apart, the worse one counts") {
  const temporary_file log(logged("_ZN12_GLOBAL__N_a1kEv", 62, 64) +
                           logged("_ZN12_GLOBAL__N_b1kEv", 62, 16));
  const temporary_file trace(trace_of({kernel_event("(anonymous namespace)::k()", 16, 1024)}));
  CHECK(findings("px2-igpu", {"--trace", trace.path(), log.path()})[0]["result"] == "fails");
}

TEST_CASE("a traced kernel that was left out of the board's build fails the audit") {
  const temporary_file log(logged("built", 62, 16) + logged("left_out", 90, 16));
  const temporary_file trace(
      trace_of({kernel_event("built", 16, 64), kernel_event("left_out", 16, 64)}));
  const std::vector<std::string> arguments{"--trace", trace.path(), log.path()};
  CHECK(named(findings("px2-igpu", arguments), "left_out")["has_code"] == false);
  CHECK(audit("px2-igpu", arguments).code == 1);
  CHECK(audit("jetson-agx-orin", arguments).code == 0);
}
