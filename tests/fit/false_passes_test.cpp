// Launches that fail, in places and forms that are easy to miss.
#include "tests/sites/harness.hpp"

namespace {

constexpr const char* fitting = "__global__ void k();\nvoid f() { k<<<1, 64>>>(); }\n";
constexpr const char* failing = "inline void g() { k<<<1, 1024>>>(); }\n";

outcome audit_of(const std::string& statement, const std::string& device = "jetson-tx2") {
  const project sources;
  sources.write("a.cu", fitting + ("void g(int n) { " + statement + " }\n"));
  sources.write("build.log", log_of_k() + logged("_Z1kv", 80, 40));
  return audit(device, {"build.log", "--source", "."});
}

}  // namespace

TEST_CASE("a macro's default counts only if nothing unseen can set it") {
  const project sources;
  const std::string source = "#ifndef T\n#define T 64\n#endif\nvoid f() { k<<<1, T>>>(); }\n";
  sources.write("a.cu", "#include <cstdio>\n" + source);
  CHECK(sources.audit_by(log_of_k()).code == 2);
  CHECK(sources.audit_by(log_of_k(), {"--", "-O2"}).code == 0);
  CHECK(sources.audit_by(log_of_k(), {"--", "-DFAST,T=1024"}).code == 1);
  CHECK(sources.audit_by(logged("_Z1kv", 62, 16)).code == 0);

  sources.write("a.cu", "#include \"config.h\"\n" + source);
  const outcome result = sources.audit_by(log_of_k(), {"--", "-O2"});
  CHECK(result.code == 2);
  CHECK_THAT(result.out, contains("config.h, a header that was not found"));
}

TEST_CASE("a compile command may be several commands") {
  const project sources;
  sources.write("a.cu", "void f() { k<<<1, T>>>(); }\n");
  const nlohmann::json command{
      {"directory", cli::fs::current_path().string()},
      {"file", "a.cu"},
      {"command", "nvcc -D'T=(1<<10)' -c a.cu && nvcc -M a.cu > a.d; touch ran"}};
  sources.write("compile_commands.json", '[' + command.dump() + ']');
  CHECK(sources.audit_by(log_of_k()).code == 1);
  CHECK_FALSE(cli::fs::exists("ran"));
}

TEST_CASE("a site in an included header is judged, though the header was not named") {
  const project sources;
  sources.write("a.cu", fitting + std::string("#include \"b.cuh\"\n"));
  sources.write("b.cuh", failing);
  sources.write("build.log", log_of_k());
  const outcome result = audit("jetson-tx2", {"build.log", "--source", "a.cu"});
  CHECK(result.code == 1);
  CHECK_THAT(result.out, contains("b.cuh:1:19: error"));
}

TEST_CASE("a link to a folder outside is listed") {
  const project sources;
  sources.write("src/a.cu", fitting);
  cli::fs::create_directory_symlink("src", "inside");
  CHECK(sources.audit_by(log_of_k()).code == 0);
  sources.write(".elsewhere/b.cu", failing);
  cli::fs::create_directory_symlink(".elsewhere", "outside");
  const outcome result = sources.audit_by(log_of_k());
  CHECK(result.code == 2);
  CHECK_THAT(result.out, contains("Not judged: ./outside"));
}

TEST_CASE("a Shift-JIS comment does not swallow the next line") {
  CHECK(audit_of("// \x95\x5C\n k<<<1, 1024>>>();\n").code == 1);
}

TEST_CASE("a launch through CUDA's functions is judged, or listed") {
  CHECK(audit_of("cudaLaunchKernel((void*)k, 1, 64, nullptr, 0, nullptr);").code == 0);
  CHECK(audit_of("check(cudaLaunchKernel((void*)k, 1, dim3(32, 32), nullptr));").code == 1);
  for (const char* call :
       {"cudaLaunchKernelEx(&config, k);", "cudaGraphAddKernelNode(&a, b, 0, 0, &c);",
        "cuLaunchKernel(function, 1, 1, 1, 1024, 1, 1, 0, 0, 0, 0);"})
    CHECK(audit_of(call).code == 2);
}

TEST_CASE("a constant grid is held to the limits") {
  CHECK(audit_of("k<<<dim3(n, 65535), 64>>>();").code == 0);
  const outcome result = audit_of("k<<<dim3(n, 1 << 16), 64>>>();");
  CHECK(result.code == 1);
  CHECK_THAT(result.out, contains("y size is 65536"));
}

TEST_CASE("over 48 KB of dynamic shared memory needs an opt-in somewhere") {
  const std::string launch = "k<<<1, 64, 1 << 16>>>();";
  CHECK(audit_of(launch, "a100").code == 1);
  CHECK(
      audit_of("cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, n);" + launch,
               "a100")
          .code == 0);
  CHECK(audit_of("lf::launch(k, lf::exact(1, 64).shared(1 << 16), 0);", "a100").code == 0);
}

TEST_CASE("a block is still known after hundreds of assignments, and beside a table of data") {
  const project sources;
  std::string text = "const float table[] = {";
  for (int i = 0; i < 500000; ++i) text += "-1.5e-3f, ";
  text += "};\nvoid f(int n) { dim3 block(32);\n";
  for (int i = 0; i < 200; ++i)
    text += "if (block.x < 1000) block.x = block.x + 4; k<<<n, block>>>();\n";
  sources.write("a.cu", text + "}\n");
  CHECK_THAT(sources.audit_by(log_of_k()).out,
             contains("200 launch sites, 16 failing, 184 fitting."));
}
