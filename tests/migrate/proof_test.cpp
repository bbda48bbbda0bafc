// A split in the source must hold for every build of it, and for the code as it is today.
#include "tests/sites/harness.hpp"

namespace {

constexpr const char* launch = "void f(int* p) { fill<<<1, 64>>>(p, 1); }\n";

std::string fill_with(const std::string& statement) {
  return "__global__ void fill(int* out, int value) {\n"
         "  const size_t i = threadIdx.x + static_cast<size_t>(blockDim.x) * blockIdx.x;\n" +
         statement + "\n}\n";
}

/// The binary's `fill` can be split, whatever this source says.
nlohmann::json site_with(const std::string& kernels,
                         const std::vector<std::string>& more = {"--json"}) {
  const project sources;
  sources.write("kernels.cuh", kernels);
  sources.write("a.cu", "#include \"kernels.cuh\"\n" + std::string(launch));
  return sources.migrate(more).json()["sites"].at(0);
}

std::string under_an_if(const std::string& code) { return "#ifdef WIDE\n" + code + "\n#endif\n"; }

}  // namespace

TEST_CASE("a branch that the binary did not take must be plain") {
  for (const char* plain : {"out[i] = sqrtf(value);", "atomicAdd(out, threadIdx.x & 31);",
                            "for (size_t j = i; j < 99; j += blockDim.x * gridDim.x) out[j] = 0;",
                            "int old = *out, seen; do { seen = old; old = atomicCAS(out, seen, 1); "
                            "} while (seen != old);"}) {
    CAPTURE(plain);
    CHECK(site_with(fill_with(under_an_if(plain)))["action"] == "split");
  }
  for (const char* twist :
       {"out[threadIdx.x] = 0;", "out[blockIdx.x * blockDim.y + threadIdx.x] = 0;",
        "out[(short)blockIdx.x * blockDim.x + threadIdx.x] = 0;", "dim3 t = threadIdx;",
        "__syncthreads();", "while (atomicAdd(out, 0) == 0) {}", "*out = from_a_library();",
        R"(asm("mov.u32 %0, %%tid.x;" : "=r"(value));)"}) {
    CAPTURE(twist);
    CHECK(site_with(fill_with(under_an_if(twist)))["action"] == "exact");
  }
  CHECK(site_with(fill_with("const int t = threadIdx.x; out[t % 32] = 0;"))["action"] == "split");
}

TEST_CASE("callees, macros, classes and constants count as the kernel's own source") {
  const std::string call = fill_with("out[i] = lane();");
  for (const std::string& kernels :
       {"__device__ int lane() {\n#if __CUDA_ARCH__ < 700\nreturn threadIdx.x;\n#endif\n}\n" + call,
        under_an_if("#define lane() threadIdx.x") + call,
        "struct lane { __device__ operator int() {\n" + under_an_if("return threadIdx.x;") +
            "} };\n" + call,
        "#ifndef N\n#define N 0\n#endif\n" + fill_with("if (N) out[threadIdx.x] = 0;"),
        fill_with("if (BY_FLAG) out[threadIdx.x] = 0;"),
        "#define AT blockIdx.x * blockDim.x + threadIdx.x\n" +
            fill_with(under_an_if("out[AT * 2] = 0;")),
        "#include \"absent.h\"\n" + call, "__device__ int lane();\n" + call,
        std::string("__global__ void fill(int*, int);\n")}) {
    CAPTURE(kernels);
    CHECK(site_with(kernels)["action"] == "exact");
  }
}

TEST_CASE("a project's header counts, though its name is like one of CUDA's") {
  for (const std::string name : {"cuda_utils.h", "math_helpers.h", "cuda/lanes.h", "math.h",
                                 "memory.h", "torch/lanes.h", "sys/lanes.h", "linux/lanes.h"}) {
    CAPTURE(name);
    const project sources;
    sources.write(name, "__device__ int lane() {\n" + under_an_if("return threadIdx.x;") + "}\n");
    sources.write("kernels.cuh", "#include \"" + name + "\"\n" + fill_with("out[i] = lane();"));
    sources.write("a.cu", "#include \"kernels.cuh\"\n" + std::string(launch));
    CHECK(sources.migrate({"--json"}).json()["sites"].at(0)["action"] == "exact");
  }
}

TEST_CASE("a header with a library's name is the project's, unless it is installed") {
  const auto action_with = [](const std::string& folder) {
    const project sources;
    sources.write(folder + "/ATen/lanes.h",
                  "__device__ int lane() {\n" + under_an_if("return threadIdx.x;") + "}\n");
    sources.write("src/a.cu", "#include <ATen/lanes.h>\n" + fill_with("out[i] = lane();") + launch);
    sources.build();
    return launchfit_command(
               {"migrate", "src", "--binary", "kernels.ptx", "--json", "--", "-I" + folder})
        .json()["sites"]
        .at(0)["action"];
  };
  CHECK(action_with("include") == "exact");
  CHECK(action_with("venv/site-packages/torch/include") == "split");
}

TEST_CASE("a type that an #if chooses may choose other code of a template") {
  const project sources;
  sources.write("kernels.cuh",
                "template <class T, int N> __global__ void multiply(T* p, int) {\n"
                "  if (sizeof(T) == 8) p[threadIdx.x] = 0;\n}\n");
  const std::string use =
      "#include \"kernels.cuh\"\nvoid f(real* p) { multiply<real, 3><<<1, 64>>>(p, 1); }\n";
  sources.write("a.cu", "using real = float;\n" + use);
  CHECK(sources.migrate({"--json"}).json()["sites"][0]["action"] == "split");
  sources.write("a.cu",
                "#ifdef WIDE\nusing real = double;\n#else\nusing real = float;\n#endif\n" + use);
  CHECK(sources.migrate({"--json"}).json()["sites"][0]["action"] == "exact");
}

TEST_CASE("a wrapper is split only if all its users were named") {
  const project sources;
  sources.write("src/go.cuh", "#define GO(kernel, p) kernel<<<1, 64>>>(p, 1)\n");
  sources.write("src/a.cu",
                "#include \"go.cuh\"\n" + fill_with("") + "void f(int* p) { GO(fill, p); }\n");
  const auto site = [&] {
    sources.build();
    return launchfit_command({"migrate", "src", "--binary", "kernels.ptx", "--json"})
        .json()["sites"]
        .at(0);
  };
  CHECK(site()["action"] == "split");
  sources.write("tools/all.h", "#include \"../src/go.cuh\"\n");
  sources.write("tools/b.cu", "#include \"all.h\"\n");
  CHECK(site()["action"] == "exact");
  CHECK_THAT(site()["cause"], contains("tools/b.cu, which was not named"));
}

TEST_CASE("a kernel that was edited in another file after the build is stale") {
  const project sources;
  sources.write("a.cu", "__global__ void fill(int*, int);\n" + std::string(launch));
  sources.write("kernels.cuh", fill_with(""));
  CHECK(sources.migrate().code == 0);
  make_newer("kernels.cuh");
  CHECK_THAT(sources.migrate().err,
             contains("left alone. kernels.ptx is older than ./kernels.cuh"));
}

TEST_CASE("a binary without the device's architecture proves nothing for it") {
  const project sources;
  sources.write("a.cu", fill_with("") + launch);
  sources.write("desktop.ptx", contents_of(BUILT_DATA "/migrate/launches.ptx"));
  sources.write("build.log", logged("_Z4fillPii", 62, 40));
  sources.write("a.cu", replaced(contents_of("a.cu"), "64>>>", "1024>>>"));
  make_newer("desktop.ptx");
  const outcome result = launchfit_command({"migrate", ".", "--binary", "desktop.ptx", "--binary",
                                            "build.log", "--device", "jetson-tx2"});
  CHECK_THAT(result.err, contains("launch bounds. It has no code for jetson-tx2"));
}

TEST_CASE("the audit holds each lf::split to the code as it is") {
  const project sources;
  const auto audit_of = [&](const std::string& work) {
    sources.write("a.cu", "void f(unsigned* p) { lf::enqueue(" + work + ", 0, p, 1); }\n");
    sources.write("kernels.cubin", contents_of(BUILT_DATA "/migrate/namesakes.so"));
    make_newer("kernels.cubin");
    return audit("t4", {"kernels.cubin", "--source", ".", "--json"})
        .json()["devices"][0]["kernels"]
        .at(0);
  };
  if (lacks_nvdisasm()) return;
  CHECK(audit_of("step, lf::exact(1, 64)")["result"] == "fits");
  const nlohmann::json stale = audit_of("step, lf::split(1, 64)");
  CHECK(stale["result"] == "fails");
  CHECK_THAT(stale["cause"], contains("may change its result, since it reads threadIdx.x"));
  cli::fs::rename("a.cu", "light.cu");
  sources.write("light.cu",
                "static __global__ void step(unsigned*, int);\n" + contents_of("light.cu"));
  CHECK(audit("t4", {"kernels.cubin", "--source", ".", "--json"})
            .json()["devices"][0]["kernels"]
            .back()["result"] == "fits");
}

TEST_CASE("static kernels with one symbol are kept apart") {
  if (lacks_nvdisasm()) return;
  const project sources;
  for (const std::string name : {"light.cu", "heavy.cu"})
    sources.write(name, contents_of(TEST_DATA "/migrate/namesakes/" + name));
  sources.write("both.so", contents_of(BUILT_DATA "/migrate/namesakes.so"));
  CHECK(audit("t4", {"both.so", "--source", "."}).code == 0);
  CHECK_THAT(audit("t4", {"both.so", "--source", "light.cu"}).out,
             contains("no launch of it was found"));
  const nlohmann::json sites =
      launchfit_command({"migrate", ".", "--binary", "both.so", "--json"}).json()["sites"];
  CHECK(sites.at(0)["action"] == "exact");
  CHECK(sites.at(1)["action"] == "split");
}
