// Launches without <<<>>>, and what a comment states of a site.
#include "tests/sites/harness.hpp"

namespace {

/// 768 threads of `k` fit.
outcome audit_with(const std::string& before, const std::string& body,
                   std::vector<std::string> more = {}) {
  const project sources;
  sources.write("a.cu", "__global__ void k();\n" + before + "\nvoid f(int n) {\n" + body + "\n}\n");
  return sources.audit_by(log_of_k(), std::move(more));
}

int status_with_config(const std::string& setting) {
  return audit_with("", "cudaLaunchConfig_t config" + setting + " cudaLaunchKernelEx(&config, k);")
      .code;
}

}  // namespace

TEST_CASE("cudaLaunchKernelEx is judged by its configuration") {
  CHECK(status_with_config("{}; config.gridDim = n; config.blockDim = 512;") == 0);
  CHECK(status_with_config(" = {0}; config.blockDim = dim3(32, 32);") == 1);
  CHECK(status_with_config("{n, 1024};") == 1);
  CHECK(status_with_config(" = {.gridDim = n, .blockDim = 64, .dynamicSmemBytes = 60000};") == 1);
  for (const char* unknown :
       {"{n, 64}; if (n) config.blockDim = 1024;", "{n, 64}; fill(&config);",
        "{n, 64}; config.blockDim.y = n;", " = make();", "{n, 64}; config.dynamicSmemBytes = n;"}) {
    INFO(unknown);
    CHECK(status_with_config(unknown) == 2);
  }
}

TEST_CASE("a launcher that the user names is judged where it is called") {
  const std::string wrapper =
      "void start(int s, void (*kernel)(), dim3 grid, dim3 block) { kernel<<<grid, block>>>(); }";
  CHECK(audit_with(wrapper, "start(0, k, n, 64);").code == 2);
  CHECK(audit_with(wrapper, "start(0, k, n, 64);", {"--launcher", "start"}).code == 0);
  CHECK_THAT(audit_with(wrapper, "start(0, k, n, 1024);", {"--launcher", "start"}).out,
             contains("a.cu:4:1: error: k fails"));
  CHECK(audit_with("", "queue.GO(1024, k);", {"--launcher", "GO(block, kernel)"}).code == 1);
  check_bad_usage(audit_with("", "GO(1024, k);", {"--launcher", "GO"}), "List them in order");
  check_bad_usage(audit_with("", "k<<<1, 1>>>();", {"--launcher", "absent"}), "no source mentions");
}

TEST_CASE("a comment states the most of one site, and cannot hide a constant") {
  CHECK(audit_with("", "// launchfit: block <= 16x32\nk<<<1, n>>>();").code == 0);
  CHECK(audit_with("", "k<<<1, n, n>>>();  /* launchfit: block <= 512, shared <= 4096 */").code ==
        0);
  CHECK(audit_with("", "k<<<1, n>>>();  // launchfit: block <= 1024").code == 1);
  CHECK(audit_with("", "k<<<1, 1024>>>();  // launchfit: block <= 64").code == 1);
  CHECK(audit_with("", "k<<<1, n>>>();  // launchfit: block <= 64\nk<<<1, n>>>();").code == 2);
  CHECK(audit_with("#define GO(t) k<<<1, t>>>()", "GO(n);  // launchfit: block <= 64").code == 0);
  check_bad_usage(audit_with("", "k<<<1, n>>>();  // launchfit: block < 64"),
                  "a.cu:4: cannot read the comment");
}

TEST_CASE("a macro under #ifndef is evaluated, and a name that was not found is named") {
  const std::string least = "#ifndef MIN\n#define MIN(a, b) ((a) < (b) ? (a) : (b))\n#endif";
  CHECK(audit_with(least, "k<<<1, MIN(n, 512)>>>();").code == 0);
  CHECK(audit_with(least, "k<<<1, MIN(n, 1024)>>>();").code == 1);
  CHECK_THAT(audit_with("#include \"absent.h\"", "k<<<1, SIZE>>>();").out,
             contains("hangs on SIZE") && !contains("run time"));
}

TEST_CASE("SARIF has each finding, by its rule and its path in the repository") {
  const project sources;
  sources.write(".git/HEAD", "");
  sources.write("src/a b.cu",
                "__global__ void k();\nvoid f(int n) {\nk<<<1, 1024>>>();\nk<<<1, n>>>();\nk<<<1, "
                "64>>>();\n}\n");
  sources.write("build/build.log", log_of_k());
  cli::fs::current_path("build");
  const outcome result = audit("jetson-tx2", {"build.log", "--source", "../src", "--sarif"});
  CHECK(result.code == 1);
  const nlohmann::json run = result.json()["runs"][0];
  REQUIRE(run["results"].size() == 2);
  const nlohmann::json failing = run["results"][0];
  CHECK(failing["level"] == "error");
  CHECK(failing["ruleId"] == "too-many-registers");
  CHECK(run["tool"]["driver"]["rules"][failing["ruleIndex"].get<std::size_t>()]["id"] ==
        failing["ruleId"]);
  CHECK(failing["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "src/a%20b.cu");
  CHECK(failing["locations"][0]["physicalLocation"]["region"]["startLine"] == 3);
  CHECK(run["results"][1]["ruleId"] == "not-judged");
}
