// What becomes of one site.
#include "tests/sites/harness.hpp"

namespace {

constexpr const char* test_kernels = R"(#include <cstdio>
__global__ void fill(int* out, int value);
__global__ void reverse(int* data);
__global__ void number_rows(int* out);
__global__ void mask(int* data, unsigned bits);
__global__ void negate(int* data);
__global__ void negate(float* data);
template <class In, class Out> __global__ void convert(const In* __restrict__ in, Out* out);
template <class T, int Times = 3> __global__ void multiply(T* data, int offset = default_step);
)";

std::string source_with(const std::string& statement, const std::string& head) {
  return test_kernels + head + " f(int* p, float* q, size_t n) {\n" + statement + "\n}\n";
}

std::string migrated(const std::string& statement, const std::string& head = "void",
                     std::vector<std::string> more = {}) {
  const project sources;
  sources.write("a.cu", source_with(statement, head));
  more.insert(more.begin(), "--write");
  const outcome result = sources.migrate(more);
  INFO(result.out << result.err);
  CHECK(result.code == 0);
  const std::string text = contents_of("a.cu");
  const std::size_t start = text.find("n) {\n") + 5;
  return text.substr(start, text.size() - start - 3);
}

std::string why_left(const std::string& statement, const std::string& head = "void") {
  const project sources;
  sources.write("a.cu", source_with(statement, head));
  const outcome result = sources.migrate({"--write", "--json"});
  CHECK(result.code == 1);
  CHECK(contents_of("a.cu") == source_with(statement, head));
  return result.json()["sites"].at(0).value("cause", "");
}

}  // namespace

TEST_CASE("a kernel that can be split is, and any other becomes exact") {
  CHECK(migrated("fill<<<n, 1024, 0, s>>>(p, 1);") ==
        "lf::enqueue(fill, lf::split(n, 1024), s, p, 1);");
  CHECK(migrated("reverse<<<n, 64, 64 * 4>>>(p);") ==
        "lf::enqueue(reverse, lf::exact(n, 64).shared(64 * 4), nullptr, p);");
  CHECK(migrated("number_rows<<<n, dim3(16, 64)>>>(p);") ==
        "lf::enqueue(number_rows, lf::split(n, dim3(16, 64), {lf::axis::x, lf::axis::y}), nullptr, "
        "p);");
  CHECK(migrated("fill<<<{2, 2}, 64, 0>>>(p, 1);") ==
        "lf::enqueue(fill, lf::split({2, 2}, 64), nullptr, p, 1);");

  const project sources;
  sources.write("a.cu", source_with("reverse<<<n, 64, 256>>>(p);", "void"));
  const std::string report = sources.migrate().err;
  CHECK_THAT(report, contains("a.cu:11:1: note: reverse becomes exact. It uses shared memory."));
  for (const char* remedy : {"lf::blocks", "lf::first_fit", "__launch_bounds__"})
    CHECK_THAT(report, contains(remedy));
}

TEST_CASE("a block that no GPU takes gets no advice on launch bounds") {
  const project sources;
  sources.write("a.cu", source_with("reverse<<<n, 2048>>>(p);", "void"));
  CHECK_THAT(sources.migrate().err, contains("at most 1024 threads") && !contains("launch_bounds"));
}

TEST_CASE("a pointer is split only if it is sure to be that kernel") {
  CHECK_THAT(migrated("auto go = fill; cudaFuncSetCacheConfig(go, c); go<<<n, 64>>>(p, 1);"),
             contains("(go, lf::split("));
  CHECK_THAT(migrated("auto go = fill; if (n) go = other; go<<<n, 64>>>(p, 1);"),
             contains("(go, lf::exact("));
  CHECK_THAT(migrated("auto* fill = choose(); fill<<<n, 64>>>(p, 1);"),
             contains("(fill, lf::exact("));
  CHECK_THAT(migrated("table[n]<<<n, 64>>>(p);"), contains("(table[n], lf::exact("));
}

TEST_CASE("one instantiation or one build that cannot be split is enough") {
  const project sources;
  sources.write("a.cu", source_with("multiply<int, 5><<<n, 64>>>(p, 1);", "void"));
  const std::string code = contents_of(BUILT_DATA "/migrate/launches.ptx");
  const std::size_t other = code.find("%ctaid.x", code.find(".entry _Z8multiplyIfLi3"));
  sources.write("other.ptx", std::string(code).replace(other, 8, "%tid.x"));
  CHECK(sources.migrate({"--json"}).json()["sites"][0]["action"] == "split");
  CHECK(sources.migrate({"--json", "--binary", "other.ptx"}).json()["sites"][0]["action"] ==
        "exact");
}

TEST_CASE("comments and line breaks stay where they were") {
  CHECK(migrated("fill\n  <<<n,  // Grid.\n     64, /* none */ 0,\n     s>>>(  // Go.\n  p, 1);") ==
        "lf::enqueue(fill,\n  lf::split(n,  // Grid.\n     64) /* none */ .shared(0),\n     s,  // "
        "Go.\n  p, 1);");
  CHECK(migrated("fill << <n, 64 >> > (p, 1);") ==
        "lf::enqueue(fill, lf::split(n, 64), nullptr, p, 1);");
  CHECK(migrated("fill<<<n, 64  // Block.\n>>>(p, 1);") ==
        "lf::enqueue(fill, lf::split(n, 64)  // Block.\n, nullptr, p, 1);");
  CHECK(migrated("#define GO(v) \\\n fill<<<n, 64, \\\n 0>>>(p, v)\nGO(1);") ==
        "#define GO(v) \\\n lf::enqueue(fill, lf::split(n, 64) \\\n .shared(0), nullptr, p, "
        "v)\nGO(1);");
}

TEST_CASE("what the compiler filled in is spelled out") {
  CHECK_THAT(migrated("convert<<<n, 64>>>(p, q);"), contains("(convert<int, float>, "));
  CHECK_THAT(migrated("convert<int><<<n, 64>>>(p, q + 1);"), contains("(convert<int, float>, "));
  CHECK_THAT(migrated("AT_DISPATCH_ALL(t.scalar_type(), \"c\", ([&] { convert<<<n, "
                      "64>>>(t.data_ptr<scalar_t>(), q); }));"),
             contains("(convert<scalar_t, float>, "));
  CHECK_THAT(migrated("convert<<<n, 64>>>(p, get(/* out */ 1));"),
             contains("convert<int, std::remove_pointer_t<std::decay_t<decltype(get(1))>>>, "));
  CHECK(migrated("multiply<<<n, 64>>>(p);") ==
        "lf::enqueue(multiply<int>, lf::split(n, 64), nullptr, p, default_step);");
  CHECK_THAT(migrated("negate<<<n, 64>>>(q);"),
             contains("(static_cast<void (*)(float*)>(negate), "));
}

TEST_CASE("an integer that was meant to wrap still does") {
  const auto throwing = [](const std::string& site) { return migrated(site, "void", {"--throw"}); };
  CHECK_THAT(migrated("mask<<<n, 64>>>(p, -1);"), contains("p, -1);"));
  CHECK_THAT(throwing("mask<<<n, 64>>>(p, -1);"), contains("p, static_cast<unsigned>(-1));"));
  CHECK_THAT(throwing("mask<<<n, 64>>>(p, n);"), contains("p, static_cast<unsigned>(n));"));
  CHECK_THAT(throwing("int64_t count = get(); fill<<<n, 64>>>(p, count);"), contains("p, count);"));
}

TEST_CASE("a failure throws only in ATen, or where that is asked for and can be") {
  const std::string site = "fill<<<n, 64>>>(p, 1);";
  const std::string rest = "(fill, lf::split(n, 64), nullptr, p, 1);";
  CHECK(migrated(site) == "lf::enqueue" + rest);
  CHECK(migrated(site, "#include <ATen/ATen.h>\nvoid") == "lf::aten::launch" + rest);
  CHECK(migrated(site, "void", {"--throw"}) == "lf::launch" + rest);
  CHECK(migrated(site, "void", {"--throw", "--", "-Xcompiler", "-O2,-fno-exceptions"}) ==
        "lf::enqueue" + rest);
  CHECK(migrated(site, "cudaError_t", {"--throw"}) == "lf::enqueue" + rest);
  CHECK(migrated(site, "extern \"C\" void", {"--throw"}) == "lf::enqueue" + rest);
}

TEST_CASE("a file that another compiler builds too gets no call of launchfit") {
  const std::string site = "fill<<<n, 64>>>(p, 1);";
  const std::string for_hip = "#ifdef USE_ROCM\n#include <hip/hip_runtime.h>\n#endif\nvoid";
  CHECK_THAT(why_left(site, for_hip), contains("HIP builds it too"));
  CHECK_THAT(migrated(site, for_hip, {"--cuda-only"}), contains("lf::split"));
  CHECK_THAT(why_left(site, "#if defined(__MUSACC__)\n#endif\nvoid"), contains("MUSA"));
  CHECK_THAT(why_left("#ifdef __CUDACC__\n" + site + "\n#endif"), contains("a host compiler"));
  CHECK_THAT(migrated(site, "#ifdef ON_CHIP\n#endif\nvoid"), contains("lf::split"));

  const project sources;
  sources.write("src/a.cu", source_with(site, "void"));
  sources.write("setup.py", "if torch.version.hip: pass\n");
  CHECK_THAT(sources.migrate().err, contains("By setup.py, HIP"));
}

TEST_CASE("a site that cannot be rewritten safely is left alone, with the reason") {
  CHECK_THAT(why_left("negate<<<n, 64>>>(get());"), contains("overloaded"));
  CHECK_THAT(why_left("absent<<<n, 64>>>(p);"), contains("no such kernel"));
  CHECK_THAT(why_left("multiply<double><<<n, 64>>>(get(), 1);"), contains("no such kernel"));
  CHECK_THAT(why_left("fill<<<n, REST>>>(p, 1);", "#define REST 64, 0\nvoid"),
             contains("macro hides"));
  CHECK_THAT(why_left("fill<<<n, 64>>>(p, 1);", "__global__ void"), contains("device code"));
  CHECK_THAT(why_left("run([=] __device__ (int i) { fill<<<n, 64>>>(p, i); });"),
             contains("device code"));
  CHECK_THAT(why_left("int default_step = 1; multiply<<<n, 64>>>(p);"),
             contains("may mean something else"));
  CHECK_THAT(why_left("fill<<<CONFIG>>>(p, 1);"), contains("parser cannot read"));
}

TEST_CASE("a device limits the rewrite to the sites that fail there") {
  const project sources;
  sources.write(
      "a.cu",
      source_with("fill<<<n, 1024>>>(p, 1);\nfill<<<n, 64>>>(p, 1);\nreverse<<<n, 1024>>>(p);",
                  "void"));
  sources.write("build.log", logged("_Z4fillPii", 62, 40) + logged("_Z7reversePi", 62, 40));
  const outcome result =
      sources.migrate({"--binary", "build.log", "--device", "jetson-tx2", "--json"});
  CHECK(result.code == 0);
  const nlohmann::json sites = result.json()["sites"];
  REQUIRE(sites.size() == 3);
  CHECK(sites[0]["action"] == "split");
  CHECK_FALSE(sites[0].contains("still_fails_on"));
  CHECK(sites[1]["action"] == "unneeded");
  CHECK(sites[2]["action"] == "bounded");

  make_newer("build.log");
  const outcome from_log = launchfit_command({"migrate", ".", "--binary", "build.log"});
  CHECK(from_log.code == 1);
  CHECK_THAT(from_log.err, contains("but not its code"));
}
