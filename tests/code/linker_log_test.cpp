// Logs from linkers and from failed builds, as nvcc 11.2 and 13.0 printed them. jit.log and
// pasted.log are such logs, edited as the driver and a forum would show them.
#include "tests/audit/harness.hpp"

namespace {

std::string log_path(const std::string& name) { return TEST_DATA "/code/logs/" + name + ".log"; }

nlohmann::json only_kernel(const std::string& device, const std::string& path) {
  const nlohmann::json kernels = findings(device, {path});
  REQUIRE(kernels.size() == 1);
  return kernels[0];
}

void check_kernel(const std::string& device, const std::string& log, const char* result,
                  int registers) {
  CAPTURE(log);
  const nlohmann::json kernel = only_kernel(device, log_path(log));
  CHECK(kernel["result"] == result);
  CHECK(kernel["registers"] == registers);
}

}  // namespace

TEST_CASE("nvlink's registers count, and not those that ptxas gave before the link") {
  check_kernel("jetson-agx-orin", "linked", "fails", 188);
  check_kernel("jetson-tx2", "nvlink_only", "fails", 76);
  check_kernel("jetson-agx-xavier", "nvlink_only", "fails", 68);
}

TEST_CASE("a link that names no architecture is an estimate") {
  check_kernel("jetson-tx2", "jit", "likely_fails", 188);
  const outcome result = audit("jetson-tx2", {log_path("jit"), "--block", "32"});
  CHECK(result.code == 2);
  CHECK_THAT(result.out, contains("names no architecture") && !contains("no code"));
}

TEST_CASE("a link's figures that are missing, or may be another's, give no verdict") {
  const std::string whole = contents_of(log_path("linked"));
  const temporary_file cut(whole.substr(0, whole.rfind("nvlink info")));
  CHECK(only_kernel("jetson-agx-orin", cut.path())["result"] == "unknown");

  const temporary_file mixed(
      "nvlink info : Function properties for 'a': (target: sm_62)\n"
      "nvlink info : Function properties for 'b': (target: sm_62)\n"
      "nvlink info : used 8 registers, 0 stack, 0 bytes smem (target: sm_62)\n"
      "nvlink info : used 99 registers, 0 stack, 0 bytes smem (target: sm_62)\n");
  CHECK_THAT(audit("jetson-tx2", {mixed.path()}).out, contains("2 kernels, 2 unknown"));
}

TEST_CASE("a log may be demangled, or pasted from a forum") {
  check_kernel("jetson-tx2", "demangled", "fails", 44);
  CHECK(only_kernel("jetson-tx2", log_path("demangled"))["stack_bytes"] == 48);
  check_kernel("jetson-tx2", "pasted", "fails", 44);
}

TEST_CASE("a log's stack and static shared memory are held to their limits") {
  check_kernel("jetson-orin-nano", "stack", "fails", 10);
  CHECK_THAT(only_kernel("t4", log_path("static_shared"))["cause"], contains("may have 49152"));
}

TEST_CASE("a log that turns to UTF-16 halfway is refused") {
  std::string log = contents_of(log_path("nvlink_only"));
  for (const char letter : contents_of(log_path("stack"))) log += {letter, '\0'};
  check_unreadable(log, "PowerShell's >> appends");
}
