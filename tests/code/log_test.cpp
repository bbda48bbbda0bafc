#include <algorithm>
#include <random>

#include "src/devices/architecture.hpp"
#include "tests/audit/harness.hpp"

namespace {

/// What nvcc 12.9 printed for sample_kernels.cu, compiled for sm_61 and sm_62.
constexpr const char* px2_log = TEST_DATA "/code/px2_build.log";

template <class Edit>
std::string edit_lines(Edit edit) {
  std::istringstream log(contents_of(px2_log));
  std::string edited;
  for (std::string line; std::getline(log, line);) edited += edit(line);
  return edited;
}

nlohmann::json findings_in(const std::string& log) {
  return findings("px2-igpu", {temporary_file(log).path()});
}

std::vector<std::string> report_of(const std::string& name, int registers) {
  return {"ptxas info    : Compiling entry function '" + name + "' for 'sm_62'\n",
          "ptxas info    : Function properties for " + name + "\n",
          "    8 bytes stack frame, " + std::to_string(4 * registers) +
              " bytes spill stores, 8 bytes spill loads\n",
          "ptxas info    : Used " + std::to_string(registers) + " registers, 332 bytes cmem[0]\n"};
}

}  // namespace

TEST_CASE(
    "an ordinary kernel fits the PX2's discrete GPU at 1024 threads, and not its integrated one") {
  const outcome discrete = audit("px2-dgpu", {px2_log, "--filter", "filter"});
  CHECK(discrete.code == 0);
  CHECK_THAT(discrete.out, contains("px2-dgpu: 1 kernel, 1 fitting."));
  const outcome both = audit("px2-dgpu,px2-igpu", {px2_log, "--filter", "filter"});
  CHECK(both.code == 1);
  CHECK_THAT(both.out, contains("px2-igpu: 1 kernel, 1 failing.") &&
                           contains("Fix: Use at most 640 threads"));
}

TEST_CASE("a log gives names, registers, shared memory and spills, worst first") {
  const nlohmann::json kernels = findings("px2-igpu", {px2_log});
  REQUIRE(kernels.size() == 4);
  CHECK(kernels[0]["name"] == "bounded(unsigned int*, int)");
  CHECK(kernels[0]["registers"] == 128);
  CHECK(kernels[0]["static_shared_bytes"] == 1024);
  CHECK(kernels[0]["spill_bytes"] > 0);
  CHECK(kernels[0]["max_block"] == 256);
  CHECK(kernels[3]["name"] == "void mixer<4>(unsigned int*, int)");
  CHECK(kernels[3]["result"] == "fits");
}

TEST_CASE("the block and shared options set what is judged") {
  CHECK(audit("px2-igpu", {px2_log, "--block", "256"}).code == 0);
  CHECK(audit("px2-igpu", {px2_log, "--block", "auto"}).code == 0);
  const nlohmann::json kernels =
      findings("px2-igpu", {px2_log, "--block", "32", "--shared", "49152"});
  CHECK(named(kernels, "bounded")["result"] == "fails");
  CHECK(named(kernels, "filter")["result"] == "fits");
}

TEST_CASE("figures from another architecture are estimates, and judge nothing") {
  const outcome result = audit("jetson-nano", {px2_log});
  CHECK(result.code == 2);
  CHECK_THAT(result.out, contains("no machine code for sm_53") && contains("estimate: fails") &&
                             contains("Nothing could be judged") && !contains("FAILS"));
  CHECK(audit("px2-igpu,jetson-nano", {px2_log, "--block", "32"}).code == 2);
}

TEST_CASE("one kernel without code for the GPU fails an audit that otherwise passes") {
  const temporary_file other(
      "ptxas info    : Compiling entry function 'desktop' for 'sm_61'\n"
      "ptxas info    : Used 8 registers\n");
  CHECK(audit("px2-dgpu", {px2_log, other.path(), "--block", "32"}).code == 0);
  CHECK(audit("px2-igpu", {px2_log, other.path(), "--block", "32"}).code == 1);
}

TEST_CASE("an audit that could not judge every kernel does not pass") {
  for (const std::string& tail :
       {report_of("cut", 8)[0], std::string("ptxas info : Compiling entry function '_Z")}) {
    const temporary_file log(contents_of(px2_log) + tail);
    CHECK(audit("px2-igpu", {log.path(), "--block", "32"}).code == 2);
  }
}

TEST_CASE("machine code runs on later desktop GPUs of its generation, and on no other Tegra") {
  CHECK(cli::runs_machine_code(89, {80}));
  CHECK(cli::runs_machine_code(121, {120}));
  CHECK_FALSE(cli::runs_machine_code(80, {86}));
  CHECK_FALSE(cli::runs_machine_code(90, {89}));
  CHECK_FALSE(cli::runs_machine_code(87, {86}));
  CHECK_FALSE(cli::runs_machine_code(89, {87}));
  CHECK_FALSE(cli::runs_machine_code(121, {120, 'a'}));
  CHECK(cli::compiles_ptx(87, {52}));
  CHECK_FALSE(cli::compiles_ptx(87, {89}));
  CHECK_FALSE(cli::compiles_ptx(100, {90, 'a'}));
  CHECK_FALSE(cli::compiles_ptx(120, {100, 'f'}));
}

TEST_CASE("a note says why a Tegra has no code") {
  CHECK_THAT(audit("jetson-tx2", {temporary_file(logged("k", 61, 8)).path()}).out,
             contains("a Tegra runs only its own"));
  CHECK_THAT(audit("jetson-thor", {temporary_file(logged("k", 101, 8)).path()}).out,
             contains("renamed sm_101 to sm_110") && !contains("no code that"));
}

TEST_CASE("a log gives the same result however it was saved") {
  const auto utf16 = [](const std::string& ascii) {
    std::string wide;
    for (const char c : ascii) wide += {c, '\0'};
    return wide;
  };
  const auto prefixed = [](const char* prefix) {
    return edit_lines([=](const std::string& line) { return prefix + line + "\n"; });
  };
  const std::string crlf = edit_lines([](const std::string& line) { return line + "\r\n"; });
  const std::string logs[] = {
      crlf,
      "\xFF\xFE" + utf16(std::string(70000, '\n') + crlf),
      "\xEF\xBB\xBF" + crlf,
      gzipped("\xFF\xFE" + utf16(crlf)),
      gzipped(crlf.substr(0, 300)) + gzipped(crlf.substr(300)),
      gzipped(crlf),
      prefixed("2031-01-05T10:11:12.1234567Z "),
      edit_lines(
          [](std::string line) { return line.replace(line.rfind(' '), 1, "\xC2\xA0") + "\n"; }),
      prefixed("#12 34.56 "),
      prefixed("[3/17] Building CUDA object ops.cu.o\r\033[K"),
      prefixed("make[2]: "),
      edit_lines([](std::string line) { return "\033[1;32m" + line.insert(20, "\033[0m") + "\n"; }),
      edit_lines([](const std::string& line) { return "  1>" + line + " [C:\\ops.vcxproj]\r\n"; }),
      edit_lines([](std::string line) {
        return (line.find("Compiling") != std::string::npos ? line.insert(46, "\r\n") : line) +
               "\r\n";
      }),
      edit_lines([](std::string line) {
        const std::size_t space = line.find(" smem");
        return (space != std::string::npos ? line.replace(space, 1, " \r\n") : line) + "\r\n";
      }),
  };
  const nlohmann::json expected = findings("px2-igpu", {px2_log});
  for (const std::string& log : logs) CHECK(findings_in(log) == expected);
}

TEST_CASE("interleaved lines are never given to the wrong kernel") {
  std::mt19937 random(1);
  int judged = 0;
  int withheld = 0;
  for (int trial = 0; trial < 200; ++trial) {
    // Three compilers print four kernels each. Kernel k<n> has n registers.
    std::vector<std::vector<std::string>> compilers(3);
    for (int registers = 20; registers < 32; ++registers) {
      const std::vector<std::string> lines = report_of("k" + std::to_string(registers), registers);
      std::vector<std::string>& pending = compilers[static_cast<std::size_t>(registers % 3)];
      pending.insert(pending.begin(), lines.rbegin(), lines.rend());
    }
    std::string log;
    for (std::size_t turn = 0; !compilers.empty();) {
      if (turn >= compilers.size() || random() % 12 == 0) turn = random() % compilers.size();
      log += compilers[turn].back();
      compilers[turn].pop_back();
      if (compilers[turn].empty())
        compilers.erase(compilers.begin() + static_cast<std::ptrdiff_t>(turn));
    }

    const nlohmann::json kernels = findings_in(log);
    REQUIRE(kernels.size() == 12);
    for (const nlohmann::json& kernel : kernels) {
      const bool known = kernel["result"] != "unknown";
      ++(known ? judged : withheld);
      if (!known) continue;
      const int registers = kernel["registers"];
      REQUIRE(kernel["name"] == "k" + std::to_string(registers));
      REQUIRE((kernel["spill_bytes"].is_null() || kernel["spill_bytes"] == 4 * registers));
    }
  }
  CHECK(judged > 500);
  CHECK(withheld > 200);
}

TEST_CASE("a spliced line, or one whose kernel is lost, is not trusted") {
  const std::vector<std::string> a = report_of("a", 20);
  const std::vector<std::string> b = report_of("b", 99);
  CHECK(findings_in(a[0] + b[3] + a[3])[0]["result"] == "unknown");
  CHECK(
      findings_in(
          a[0] +
          "ptxas info    : Used 20 registers[ 50%] Building b.o\n, 60000 bytes smem\n")[0]
                                                                                       ["result"] ==
      "unknown");
}

TEST_CASE("an empty, truncated or unrelated file is named, with the cause") {
  check_unreadable("", "it is empty");
  check_unreadable("[100%] Built target ops\n", "-Xptxas -v");
  check_unreadable(std::string(3000000, 'x'), "neither a CUDA binary nor a log");
  check_unreadable(gzipped(contents_of(px2_log)).substr(0, 100), "truncated");
  check_bad_usage(audit("px2-igpu", {"absent.log"}), "absent.log: No such file");

  const temporary_file cut(report_of("a", 20)[0]);
  const outcome result = audit("px2-igpu", {cut.path()});
  CHECK(result.code == 2);
  CHECK_THAT(result.out, contains(cut.path() + ": it is truncated"));
}

TEST_CASE("a log that was cut off does not pass") {
  const std::string whole = logged("a", 62, 20);
  const auto code_for = [](const std::string& log) {
    return audit("px2-igpu", {temporary_file(log).path()}).code;
  };
  for (const char* last : {"[2/2] Linking\n", "[100%] Built target a\n", ""})
    CHECK(code_for(whole + last) == 0);
  for (const char* last :
       {"[1/2] Building b.o\n", "[ 50%] Building b.o\n", "ptxas info    : Compil",
        "make[2]: *** [b.o] Error 1\n", "ninja: build stopped: interrupted by user.\n"})
    CHECK(code_for(whole + last) == 2);
  CHECK(code_for(whole.substr(0, whole.size() - 1)) == 2);
  CHECK(code_for(whole.substr(0, whole.size() - 1) + ", 332 bytes cmem[0]") == 0);
}

TEST_CASE("a log may hold any bytes but zeros") {
  const std::string good = report_of("a", 20)[0] + report_of("a", 20)[3];
  CHECK(findings_in("warning: caf\xE9\n" + good + "\xC3") == findings_in(good));
  check_unreadable(std::string("p\0t\0x\0", 6), "UTF-16 without a byte-order mark");
  check_unreadable(gzipped(good) + good, "gzipped data is damaged");
}

TEST_CASE("a character may lie across two pieces of the file") {
  const nlohmann::json expected = findings("px2-igpu", {px2_log});
  for (std::size_t before = 65530; before < 65540; ++before) {
    CHECK(findings_in(std::string(before, '\n') + "\U0001F680\n" + contents_of(px2_log)) ==
          expected);
  }
}

TEST_CASE("a block may have three sizes") {
  CHECK(findings("px2-igpu", {px2_log, "--block", "8x8x8"})[0]["block"] == nlohmann::json{8, 8, 8});
  CHECK(audit("px2-igpu", {px2_log, "--block", "1x1x128"}).code == 1);
}

TEST_CASE("bad usage of audit exits 2") {
  check_bad_usage(audit("px2-igpu", {}), "needs a FILE");
  check_bad_usage(launchfit_command({"audit", px2_log}), "--device");
  check_bad_usage(audit("px2-igpu,jetson-orn", {px2_log}), "Nearest");
  check_bad_usage(audit("px2-igpu", {px2_log, "--block", "big"}), "--block");
  check_bad_usage(audit("px2-igpu", {px2_log, "--filter", "absent"}), "\"absent\"");
  check_bad_usage(audit("px2-igpu", {"--trace", px2_log, "--block", "32"}), "excludes");
}
