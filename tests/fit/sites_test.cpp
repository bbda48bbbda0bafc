#include "tests/sites/harness.hpp"

namespace {

std::string calling(const std::string& statement) {
  return "__global__ void k();\nvoid f(int n) {\n  " + statement + "\n}\n";
}

std::string result_of(const std::string& statement, const std::string& log = log_of_k()) {
  const project sources;
  sources.write("a.cu", calling(statement));
  return sources.findings_by(log).at(0)["result"];
}

}  // namespace

TEST_CASE("a failing site is reported as a compiler would") {
  const project sources;
  sources.write("ops/a.cu", calling("k<<<n, 768>>>();\n  k<<<n, 1024>>>();"));
  const outcome result = sources.audit_by(log_of_k());
  CHECK(result.code == 1);
  CHECK_THAT(
      result.out,
      contains("./ops/a.cu:4:3: error: k fails on jetson-tx2 with a block of 1024: 40 registers"));
  CHECK_THAT(result.out, !contains("a.cu:3:"));
  CHECK_THAT(result.out, contains("2 launch sites, 1 failing, 1 fitting."));
}

TEST_CASE("each instantiation is judged at its own block") {
  const project sources;
  sources.write("a.cu", R"(
    template <class T, int N> __global__ void k(T*);
    template <class T> struct op {
      template <int N> void go(T* p) { k<T, N><<<1, N * sizeof(T)>>>(p); }
    };)");
  const nlohmann::json found = sources.findings_by(logged("_Z1kIfLi128EEvPT_", 62, 40) +
                                                   logged("_Z1kIdLi128EEvPT_", 62, 40));
  CHECK(named(found, "<float, 128>")["result"] == "fits");
  CHECK(named(found, "<double, 128>")["result"] == "fails");
  CHECK(named(found, "<double, 128>")["block"][0] == 1024);
}

TEST_CASE("a site is not blamed for another's instantiation, overload or namesake") {
  const project sources;
  sources.write("a.cu", R"(
    template <class T> __global__ void k(T*, pair<T, T>);
    namespace b { __global__ void k(float*); }
    __global__ void k(int*, int, int);
    void f(float* p, double* q) {
      k<<<1, 1024>>>(p, {});
      k<<<1, 128>>>(q, {});
      b::k<<<1, 128>>>(p);
      k<<<1, 128>>>(nullptr, 1, 2);
    })");
  const outcome result = sources.audit_by(
      logged("_Z1kIfEvPT_4pairIS0_S0_E", 62, 20) + logged("_Z1kIdEvPT_4pairIS0_S0_E", 62, 90) +
      logged("_ZN1b1kEPf", 62, 90) + logged("_Z1kPiii", 62, 90));
  CHECK_THAT(result.out, contains("4 launch sites, 4 fitting."));
  CHECK(result.code == 0);
}

TEST_CASE("what is known only at run time is said to be, and does not pass") {
  const project sources;
  sources.write("a.cu", calling("k<<<1, n>>>();"));
  const outcome open = sources.audit_by(log_of_k());
  CHECK(open.code == 2);
  CHECK_THAT(open.out, contains("a.cu:3:3: warning: k is not judged for jetson-tx2: its block is "
                                "known only at run time, and at most 768"));
  CHECK(sources.audit_by(log_of_k(), {"--block", "512"}).code == 0);
  CHECK(sources.audit_by(log_of_k(), {"--block", "1024"}).code == 1);
  const outcome light = sources.audit_by(logged("_Z1kv", 62, 16));
  CHECK(light.code == 0);
  CHECK_THAT(light.out, contains("known only at run time, but it takes any"));

  sources.write("known.json", sources.audit_by(log_of_k(), {"--json"}).out);
  CHECK(sources.audit_by(log_of_k(), {"--baseline", "known.json"}).code == 0);

  sources.write("a.cu", calling("k<<<1, 64, n * 4>>>();"));
  CHECK_THAT(sources.audit_by(log_of_k()).out, contains("shared memory is known only at run time"));
  CHECK(sources.audit_by(log_of_k(), {"--shared", "4096"}).code == 0);
  CHECK(sources.audit_by(log_of_k(), {"--shared", "65536"}).code == 1);
}

TEST_CASE("a device lambda among the arguments does not hide the site") {
  CHECK(result_of("k<<<1, 1024>>>([=] __host__ __device__(int i) { return i; });",
                  logged("k", 62, 40)) == "fails");
}

TEST_CASE("a verdict that hangs on what was not given says what to give") {
  const project sources;
  sources.write("a.cu", calling("k<<<1, THREADS>>>();"));
  CHECK_THAT(sources.audit_by(log_of_k()).out,
             contains("THREADS is declared in no file that was read"));
  sources.write("a.cu", "#ifdef BIG\n#define T 1024\n#else\n#define T 64\n#endif\n" +
                            calling("k<<<1, T>>>();"));
  CHECK_THAT(sources.audit_by(log_of_k()).out, contains("hangs on T, which an #if decides"));
  sources.write("a.cu", "#ifndef T\n#define T 64\n#endif\n" + calling("k<<<1, T>>>();"));
  CHECK_THAT(sources.audit_by(log_of_k()).out, contains("T is only a default"));
}

TEST_CASE("calls of launchfit are judged with their pins") {
  CHECK(result_of("lf::launch(k, lf::cover(n), nullptr);") == "fits");
  // A split that fits cannot be checked by a log.
  CHECK(result_of("lf::launch(k, lf::split(n, 1024), nullptr);") == "unknown");
  CHECK(result_of("lf::launch(k, lf::split(n, 1000), nullptr);") == "fails");
  CHECK(result_of("lf::launch(k, lf::split(n, min(n, 1024)), nullptr);") == "fails");
  CHECK(result_of("lf::launch(k, lf::split(n, {16, 64}), nullptr);") == "fails");
  CHECK(result_of("lf::launch(k, lf::split(n, {16, 64}, lf::axis::y), nullptr);") == "unknown");
  CHECK(result_of("lf::launch(k, lf::blocks(n).items_per_block(n), nullptr);") == "fits");
  CHECK(result_of("lf::aten::launch(k, lf::exact(n, 1024), tensor);") == "fails");
  CHECK(result_of("launchfit::try_launch(k, launchfit::blocks(n).block(32, 32), 0);") == "fails");
  CHECK(
      result_of("const auto w = lf::cover(n).min_block(1024).named(\"k\"); lf::launch(k, w, 0);") ==
      "fails");
  CHECK(result_of("auto p = lf::plan(k, lf::cover(n).block_x(256).shared(1 << 16)); lf::launch(k, "
                  "p, 0);") == "fails");
  CHECK(result_of("lf::launch(k, lf::cover(n).requires_sm(80), 0);") == "fails");
  CHECK(result_of("lf::launch(k, lf::cover(n).shared_for(bytes), 0);") == "unknown");
  CHECK(result_of("lf::launch(k, work_for(n), 0);") == "unknown");
  const auto choice = [](const char* last) {
    return "auto c = lf::first_fit({lf::variant(k, lf::exact(n, 1024)), lf::variant(k, "
           "lf::exact(n, " +
           std::string(last) + "))}); lf::launch(c.kernel, c.plan, 0);";
  };
  CHECK(result_of(choice("128")) == "fits");
  CHECK(result_of(choice("896")) == "fails");
}

TEST_CASE("nothing passes that was not examined") {
  const project sources;
  const auto check_unjudged = [&](const std::string& text, const std::string& why,
                                  const std::string& log = log_of_k()) {
    sources.write("a.cu", text);
    const outcome result = sources.audit_by(log);
    CHECK(result.code == 2);
    CHECK_THAT(result.out + result.err, contains(why));
  };
  check_unjudged(calling("k<<<1, 32>>>(); other<<<1, 32>>>();"),
                 "other is not judged for jetson-tx2: the binary has no such");
  check_unjudged(calling("k<<<1, 32>>>();"), "no launch of it was found",
                 log_of_k() + logged("_Z5otherv", 62, 64));
  check_unjudged(calling("auto* p = n ? k : k; p<<<1, 32>>>();"), "which kernel that is");
  check_unjudged("#define GO(x) x##_kernel<<<1, 32>>>()\n", "a.cu:1:");
  check_unjudged(calling("// k<<<1, 32>>>();\n puts(\"k<<<1, 32>>>\");"),
                 "No kernel is launched in .");
  check_unjudged(std::string("\xFF\xFEk\0<\0<\0<\0", 10), "save it as UTF-8");
  check_unjudged(
      calling("k<<<1, " + std::string(2000, '(') + "1" + std::string(2000, ')') + ">>>();"),
      "nests over 1000");
  check_unjudged(calling("k<<<1, 32>>>();"), "estimated to fit", logged("_Z1kv", 90, 16));

  make_newer("a.cu");
  const outcome stale = sources.audit_by(log_of_k());
  CHECK(stale.code == 2);
  CHECK_THAT(stale.out, contains("build.log is older than ./a.cu"));
}

TEST_CASE("a site that no run reaches is named, and not judged") {
  const project sources;
  sources.write("a.cu", calling("k<<<1, 32>>>();\n#if 0\nk<<<1, 1024>>>();\n#endif\n"
                                "switch (min(n, 512)) { case 1024: k<<<1, 1024>>>(); }"));
  const outcome result = sources.audit_by(log_of_k());
  CHECK(result.code == 0);
  CHECK(occurrences(result.out, "No run gets to ./a.cu:") == 2);
}

TEST_CASE(
    "a template with no site is shown once, by its instantiation that takes the fewest threads") {
  const project sources;
  sources.write("a.cu", calling("k<<<1, 32>>>();"));
  const std::string log = log_of_k() + logged("_Z1tILi1EEvv", 62, 40) +
                          logged("_Z1tILi2EEvv", 62, 64) + logged("_Z1tILi3EEvv", 62, 48);
  const outcome result = sources.audit_by(log);
  CHECK(result.code == 2);
  CHECK(occurrences(result.out, "warning") == 1);
  CHECK_THAT(result.out, contains("t<2> is not judged") && contains("2 other instantiations"));
  CHECK(sources.findings_by(log).size() == 4);
}

TEST_CASE("headers are found beside the file, by flags, or among the sources") {
  const project sources;
  sources.write("src/a.cu", "#include <my/sizes.h>\n#include \"go.cuh\"\n");
  sources.write("src/go.cuh", calling("k<<<1, T>>>();"));
  sources.write("include/my/sizes.h", "#pragma once\n#define T 64\n");
  sources.write(".other/my/sizes.h", "#define T 1024\n");
  CHECK(sources.audit_by(log_of_k()).code == 0);
  CHECK(sources.audit_by(log_of_k(), {"--", "-isystem", ".other"}).code == 1);

  const std::string here = cli::fs::current_path();
  sources.write("build/options.rsp", "-I\"../.other\"\n");
  const nlohmann::json command{{"directory", here + "/build"},
                               {"file", "../src/a.cu"},
                               {"command", "nvcc --options-file options.rsp -c ../src/a.cu"}};
  sources.write("build/compile_commands.json", '[' + command.dump() + ']');
  const outcome result = sources.audit_by(log_of_k());
  CHECK(result.code == 1);
  CHECK_THAT(result.out, contains("src/go.cuh:3:3: error"));
  CHECK_THAT(result.out, contains("flags are those in " + here + "/build/compile_commands.json"));

  sources.write("build/compile_commands.json", "{}");
  check_bad_usage(sources.audit_by(log_of_k()), "not a list of compile commands");
  check_bad_usage(sources.audit_by(log_of_k(), {"--source", "missing"}), "Cannot read missing");
}
