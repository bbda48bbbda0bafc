// Twins of real PTX, held to NVIDIA's assembler. on_gpu.py compares what they compute.
#include "src/io/scratch_folder.hpp"
#include "src/io/subprocess.hpp"
#include "src/twins/ptx_source.hpp"
#include "src/twins/rewrite.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/damaged.hpp"
#include "tests/support/temporary_file.hpp"

namespace {

using cli::twin_obstacle;
using cli::twin_spec;
using cli::twins::excerpt_of;
using cli::twins::twin_of;

cli::twins::excerpt kernel_named(const std::string& symbol,
                                 const std::string& file = "kernels.ptx") {
  const auto found = excerpt_of(contents_of(BUILT_DATA "/twins/" + file), symbol);
  if (!found) throw std::runtime_error(file + " has no " + symbol);
  return *found;
}

std::string errors_in(const std::string& ptx) {
  const cli::scratch_folder folder;
  folder.write("twin.ptx", ptx);
  cli::subprocess ptxas({PTXAS, "-arch=sm_75", "-O0", folder.path() / "twin.ptx", "-o",
                         folder.path() / "twin.cubin"});
  const cli::subprocess::ending ended = ptxas.wait();
  return ended.succeeded ? "" : "failed: " + ended.errors;
}

}  // namespace

TEST_CASE("every kind of twin assembles, and reads no index that it should compute") {
  const std::string file = GENERATE("kernels.ptx", "debug.ptx");
  const std::string symbol = GENERATE("no_arguments", "everything", "independent");
  const cli::twins::excerpt kernel = kernel_named(symbol, file);
  REQUIRE(kernel.verdict.why_not.name + std::to_string(kernel.verdict.why_not.kind) == "0");
  for (const twin_spec& spec :
       {twin_spec{twin_spec::threads}, twin_spec{twin_spec::flat_2d}, twin_spec{twin_spec::flat_3d},
        twin_spec{twin_spec::folded, 1024, 32}}) {
    const std::string twin = twin_of(kernel.ptx, spec).ptx;
    CHECK(errors_in(twin).empty());
    // Only the prologue reads it.
    CHECK(twin.find("%ctaid.y") == twin.rfind("%ctaid.y"));
    if (spec.renumbering != twin_spec::folded)
      CHECK(twin.find("%ctaid.x") == twin.rfind("%ctaid.x"));
  }
}

TEST_CASE("a twin takes the original's arguments, and the addresses of its variables") {
  const cli::protocol::twin_code twin =
      twin_of(kernel_named("everything").ptx, {twin_spec::folded});
  CHECK(twin.parameter_offsets == std::vector<std::uint32_t>{0, 8, 24, 32});
  CHECK(twin.parameter_bytes == 34);
  CHECK_THAT(twin.variables, Catch::UnorderedEquals(std::vector<std::string>{"table", "counter"}));
  CHECK_THAT(twin.ptx, !contains("ld.const") && !contains(" counter"));
}

TEST_CASE("what ties threads together, or cannot be carried over, is found") {
  CHECK(kernel_named("everything").verdict.why_not_spread);
  CHECK_FALSE(kernel_named("independent").verdict.why_not_spread);
  CHECK(kernel_named("through_pointer").verdict.why_not.kind == twin_obstacle::function_pointer);

  const auto verdict_on = [](const std::string& before, const std::string& body,
                             const std::string& sm = "sm_62") {
    const std::string text = ".version 6.0\n.target " + sm + "\n.address_size 64\n" + before +
                             "\n.entry k() { .reg .b32 %r<4>; .reg .b64 %rd<4>; " + body +
                             " ret; }";
    return excerpt_of(text, "k").value().verdict;
  };
  CHECK(verdict_on(".global .texref image;", "mov.u64 %rd1, image;").why_not.kind ==
        twin_obstacle::texture_reference);
  CHECK(
      verdict_on(".extern .func cudaLaunchDeviceV2();", "call cudaLaunchDeviceV2;").why_not.kind ==
      twin_obstacle::device_launch);
  CHECK(verdict_on(".extern .func elsewhere();", "call elsewhere;").why_not.kind ==
        twin_obstacle::missing_callee);
  CHECK_FALSE(verdict_on("", "mov.u32 %r1, %ctaid.y; and.b32 %r2, %r1, -2;").assumes_legal_indices);
  CHECK(verdict_on("", "mov.u32 %r1, %ctaid.y; and.b32 %r2, %r1, 65534;").assumes_legal_indices);
  CHECK(verdict_on("", "", "sm_100").assumes_legal_indices);
}

TEST_CASE("PTX of another virtual architecture than the running code's is refused") {
  const auto obstacle_on = [](int sm) {
    return cli::twins::find_loaded_excerpt("", BUILT_DATA "/twins/kernels.fatbin", "independent",
                                           {sm})
        .verdict.why_not;
  };
  CHECK_FALSE(obstacle_on(75));
  CHECK(obstacle_on(80).kind == twin_obstacle::other_architecture);
  CHECK_FALSE(obstacle_on(90));  // Its driver compiles that very PTX.
}

TEST_CASE("damaged PTX gets a twin or an error, and never crashes") {
  const std::string sample = kernel_named("independent").ptx;
  std::mt19937 random(1);
  int twins = 0;
  constexpr int rounds = 600;
  for (int round = 0; round < rounds; ++round) {
    const std::string text = damaged(sample, random);
    CAPTURE(text);
    try {
      const auto kernel = excerpt_of(text, "independent");
      if (kernel && !kernel->verdict.why_not)
        twins += twin_of(kernel->ptx, {twin_spec::threads, 1024, 32}).ptx.empty() ? 0 : 1;
    } catch (const std::runtime_error& problem) {
      CHECK_THAT(problem.what(), contains("PTX"));
    }
  }
  CHECK((twins > 0 && twins < rounds));
}
