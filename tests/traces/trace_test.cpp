#include <algorithm>

#include "tests/audit/harness.hpp"

namespace {

outcome audit_trace(const char* device, const std::string& trace) {
  return audit(device, {"--trace", temporary_file(trace).path()});
}

nlohmann::json findings_in(const char* device, const std::string& trace) {
  return findings(device, {"--trace", temporary_file(trace).path()});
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
      findings("px2-igpu", {"--trace", trace.path(), TEST_DATA "/code/px2_build.log"});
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
  check("ptxas info", "not a profiler trace");
  check("{ptxas info}", "not valid JSON, on line 1");
  check(R"({"a": 1})", "not a profiler trace");
  check(R"({"traceEvents": [],})", "not valid JSON");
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

TEST_CASE("a quote that the profiler left unescaped is named with its line and a way around") {
  std::string trace =
      trace_of({{{"cat", "python_function"}, {"name", "MARK"}}, kernel_event("k", 8, 32)});
  const std::size_t at = trace.find("MARK");
  const auto line =
      1 + std::count(trace.begin(), trace.begin() + static_cast<std::ptrdiff_t>(at), '\n');
  trace.replace(at, 4, R"(<dict "a">: get)");
  check_unreadable(trace, "on line " + std::to_string(line) + ". Some versions of PyTorch",
                   "--trace");
  check_unreadable(trace, "with_stack=False", "--trace");
}

TEST_CASE("a launch names its operator, whichever of the two comes first") {
  const auto with_id = [](nlohmann::json event, int id) {
    event["args"]["External id"] = id;
    return event;
  };
  const std::string trace = trace_of(
      {with_id({{"cat", "cpu_op"}, {"name", "aten::topk"}}, 12),
       with_id({{"cat", "cuda_runtime"}, {"name", "cudaLaunchKernel"}}, 12),
       with_id(kernel_event("gather", 8, 32), 12), with_id(kernel_event("resize", 8, 32), 5),
       with_id(kernel_event("orphan", 8, 32), 6),
       with_id({{"cat", "cpu_op"}, {"name", "aten::resize"}}, 5)});
  const nlohmann::json launches = findings_in("h100", trace);
  CHECK(named(launches, "gather")["operator"] == "aten::topk");
  CHECK(named(launches, "resize")["operator"] == "aten::resize");
  CHECK(named(launches, "orphan")["operator"].is_null());
  CHECK_THAT(audit_trace("h100", trace).out, contains("[aten::topk] gather"));
}

TEST_CASE("the kernels of NVIDIA's libraries are listed apart, and fail nothing") {
  const char* const name = GENERATE(
      "sm90_xmma_fprop_implicit_gemm_f32f32_tf32f32_f32_nhwckrsc_nhwc_execute_kernel__5x_cudnn",
      "void cudnn::engines_precompiled::nchwToNhwcKernel<float, float>(float const*, float*)",
      "void cutlass::Kernel2<cutlass_80_tensorop_s1688gemm_128x128_32x3_tn_align4>(Params)",
      "nvjet_hsh_128x256_64x4_2x1_v_bz_coopA_TNT", "ampere_sgemm_128x64_tn");
  CAPTURE(name);
  const temporary_file trace(
      trace_of({kernel_event(name, 168, 384, 200000), kernel_event("own", 8, 32)}));
  const outcome orin = audit("jetson-agx-orin", {"--trace", trace.path(), "--json"});
  CHECK(orin.code == 0);
  const nlohmann::json device = orin.json()["devices"][0];
  CHECK(device["kernels"].size() == 1);
  CHECK(device["library_kernels"][0]["name"] == name);
  CHECK_FALSE(device["library_kernels"][0].contains("fix"));
  CHECK_THAT(audit("jetson-agx-orin", {"--trace", trace.path()}).out,
             contains("too large") && !contains("FAILS"));
}

TEST_CASE("a user's kernel is not excused for a name like a library's") {
  const char* const name =
      GENERATE("my_cudnn_wrapper(float*)", "void ours::gemm<cudnn::tag>(float*)", "ampere_resize",
               "void cutlass::Kernel<cutlass::gemm::kernel::Gemm<Tile> >(Params)");
  CAPTURE(name);
  const outcome result =
      audit_trace("jetson-agx-orin", trace_of({kernel_event(name, 32, 128, 200000)}));
  CHECK(result.code == 1);
  CHECK_THAT(result.out, contains("Fix: Use a build made for this GPU"));
}

TEST_CASE("a trace of library kernels alone does not pass") {
  CHECK(audit_trace("t4", trace_of({kernel_event("ampere_sgemm_128x64_tn", 8, 32)})).code == 2);
}
