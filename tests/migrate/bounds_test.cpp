// The patch that needs nothing of launchfit.
#include "tests/sites/harness.hpp"

namespace {

struct patch {
  std::string text;  ///< Of a.cu.
  outcome result;
};

/// On a TX2, 384 threads of each kernel fit.
patch patched(const project& sources, const std::string& text,
              const std::vector<std::string>& symbols = {"_Z1kv"}, const std::string& path = ".") {
  sources.write("a.cu", text);
  std::string log;
  for (const std::string& each : symbols) log += logged(each, 62, 80);
  sources.write("build.log", log);
  const outcome result = launchfit_command(
      {"migrate", path, "--binary", "build.log", "--bounds-only", "--write", "--", "-DGIVEN=512"});
  return {contents_of("a.cu"), result};
}

std::string head_after(const std::string& head, const std::string& sites) {
  const patch made = patched(project(), head + " k() {}\nvoid f(int n) { " + sites + " }\n");
  INFO(made.result.out << made.result.err);
  return made.text.substr(0, made.text.find(" k() {}"));
}

std::string bounds_after(const std::string& more_sites) {
  return head_after("__global__ void", "k<<<1, 512>>>(); " + more_sites).substr(15);
}

}  // namespace

TEST_CASE("bounds are as large as any site's block, and only a failing kernel gets them") {
  CHECK(bounds_after("") == " __launch_bounds__(512)");
  CHECK(bounds_after("k<<<1, dim3(32, 20)>>>(); k<<<1, 64>>>(); /* k */") ==
        " __launch_bounds__(640)");
  CHECK(bounds_after("cudaLaunchKernel((void*)k, 1, 768, 0, 0, 0);") == " __launch_bounds__(768)");
  CHECK(bounds_after("k<<<1, n>>>();  // launchfit: block <= 576\n") == " __launch_bounds__(576)");
  CHECK(bounds_after("cudaFuncSetCacheConfig(k, c);") == " __launch_bounds__(512)");
  CHECK(head_after("__global__ void", "k<<<1, 256>>>();") == "__global__ void");
}

TEST_CASE("bounds allow any block where some launch is not known") {
  for (const char* other :
       {"k<<<1, n>>>();", "k<<<1, GIVEN>>>();", "table[0] = k;",
        "auto go = k; keep(go); go<<<1, 32>>>();", "\n#ifdef OTHER\nk<<<1, 1000>>>();\n#endif\n"}) {
    INFO(other);
    CHECK(bounds_after(other) == " __launch_bounds__(1024)");
  }
  const project sources;
  const std::string text = "__global__ void k() {}\nvoid f(int n) {\nk<<<1, 512>>>();\n";
  CHECK_THAT(patched(sources, text + "k<<<1, n>>>(); }").result.out,
             contains("a.cu:4 is unknown") && contains("a.cu:4:1: warning: k is left alone") &&
                 contains("spill"));
  sources.write("other.cu", "__global__ void k(); void g() { k<<<1, 1024>>>(); }");
  const patch alone = patched(sources, text + "}", {"_Z1kv"}, "a.cu");
  CHECK_THAT(alone.text, contains("(1024)"));
  CHECK_THAT(alone.result.out, contains("other.cu, which was not named"));
}

TEST_CASE("bounds that a kernel has are raised, and never lowered") {
  const auto merged = [](const std::string& bounds) {
    const project sources;
    const std::string text =
        "__global__ void " + bounds + " k() {}\nvoid f() { k<<<1, 512>>>(); }\n";
    const std::string made = patched(sources, text).text;
    return made.substr(16, made.find(" k()") - 16);
  };
  CHECK(merged("__launch_bounds__(256)") == "__launch_bounds__(512)");
  CHECK(merged("__launch_bounds__(128, 8)") == "__launch_bounds__(512, 2)");
  CHECK(merged("__launch_bounds__(256, 1, 4)") == "__launch_bounds__(512, 1, 4)");
  CHECK(merged("__launch_bounds__(1024)") == "__launch_bounds__(1024)");
  CHECK(merged("__launch_bounds__(UNKNOWN)") == "__launch_bounds__(1024)");
}

TEST_CASE("every declaration gets them, and no overload or namesake") {
  const project sources;
  sources.write("k.cuh",
                "__global__ void k(int* p);\n__global__ void k(float* p);\nnamespace o { "
                "__global__ void k(int*); }\n");
  sources.write("k.cu", "#include \"k.cuh\"\r\n__global__ void\r\nk(int* p) {}\r\n");
  const patch made =
      patched(sources, "#include \"k.cuh\"\nvoid f(int* p) { k<<<1, 512>>>(p); }\n", {"_Z1kPi"});
  CHECK(made.result.code == 0);
  CHECK_THAT(made.text, !contains("launchfit"));
  CHECK(contents_of("k.cuh") ==
        "__global__ void __launch_bounds__(512) k(int* p);\n__global__ void k(float* "
        "p);\nnamespace o { __global__ void k(int*); }\n");
  CHECK_THAT(contents_of("k.cu"), contains("void __launch_bounds__(512)\r\nk("));
}

TEST_CASE("a template's bounds are its own parameter, where that is each site's block") {
  const std::string kernel =
      "template <int Size> __global__ void k();\ntemplate <int N> __global__ void k() {}\n"
      "template <> __global__ void k<64>() {}\n";
  const std::vector<std::string> symbols{"_Z1kILi512EEvv", "_Z1kILi64EEvv"};
  const std::string own =
      patched(project(), kernel + "void f() { k<512><<<1, 512>>>(); k<64><<<1, 64>>>(); }", symbols)
          .text;
  for (const char* each : {"(Size) k();", "(N) k() {}", "(64) k<64>()"})
    CHECK_THAT(own, contains(each));
  const std::string mixed =
      patched(project(), kernel + "void f() { k<512><<<1, 512>>>(); k<64><<<1, 640>>>(); }",
              symbols)
          .text;
  CHECK(occurrences(mixed, "__launch_bounds__(640)") == 3);
}

TEST_CASE("a missing opt-in is written before the launch") {
  const auto opted = [](const std::string& body) {
    const project sources;
    sources.write(
        "a.cu",
        "__global__ void k() {}\n__global__ void j() {}\nvoid f(int n) {\n"
        "  cudaFuncSetAttribute(j, cudaFuncAttributeMaxDynamicSharedMemorySize, 70000);\n  " +
            body + "\n}\n");
    sources.write("build.log", logged("_Z1kv", 87, 16) + logged("_Z1jv", 87, 16));
    CHECK(
        launchfit_command({"migrate", ".", "--binary", "build.log", "--device", "sm_87", "--write"})
            .code == 0);
    sources.write("build.log", contents_of("build.log"));
    CHECK(audit("sm_87", {"build.log", "--source", "."}).code == 0);
    return contents_of("a.cu");
  };
  const std::string call = "cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, ";
  CHECK_THAT(opted("k<<<1, 32, 60 * 1000>>>();"), contains("  " + call + "60 * 1000);\n  k<<<"));
  CHECK_THAT(opted("if (n) k<<<1, 32, n ? 50000 : 8>>>();"),
             contains("if (n) ((void)" + call + "50000), k<<<"));
}

TEST_CASE("what nothing mends is left as it is, with the reason") {
  const auto why = [](const std::string& text) {
    const patch made = patched(project(), text);
    CHECK(made.text == text);
    CHECK(made.result.code == 1);
    CHECK_THAT(made.result.out, contains("will still not fit"));
    return made.result.out;
  };
  CHECK_THAT(why("__global__ void k() {} void f() { k<<<1, 2048>>>(); }"), contains("1024"));
  CHECK_THAT(why("__global__ void k(); void f() { k<<<1, 512>>>(); }"),
             contains("define its kernel"));
  CHECK_THAT(why("#ifndef GPU\n#define __global__\n#endif\n__global__ void k() {} void f() { "
                 "k<<<1, 512>>>(); }"),
             contains("comes from a macro"));
}
