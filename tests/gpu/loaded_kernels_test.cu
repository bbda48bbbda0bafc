// Kernels that NVRTC compiles while the program runs.
#include <nvrtc.h>

#include <launchfit/driver.hpp>
#include <map>
#include <thread>

#include "support/driver.hpp"
#include "tests/gpu/capture.hpp"
#include "tests/gpu/harness.hpp"
#include "tests/gpu/real_gpu.hpp"

namespace {

/// The code of a kernel named fill, with these attributes.
std::vector<char> compiled(const std::string& attributes) {
  const std::string source =
      "extern \"C\" __global__ void " + attributes + R"( fill(int* out, int n, int value) {
    extern __shared__ int tile[];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    tile[threadIdx.x] = value;
    if (i < n) out[i] = tile[threadIdx.x];
  })";
  const std::string target = "-arch=sm_" + std::to_string(real_gpu().sm);
  const char* const options[] = {target.c_str()};
  nvrtcProgram program = nullptr;
  std::size_t bytes = 0;
  REQUIRE(nvrtcCreateProgram(&program, source.c_str(), "fill.cu", 0, nullptr, nullptr) ==
          NVRTC_SUCCESS);
  REQUIRE(nvrtcCompileProgram(program, 1, options) == NVRTC_SUCCESS);
  REQUIRE(nvrtcGetCUBINSize(program, &bytes) == NVRTC_SUCCESS);
  std::vector<char> code(bytes);
  REQUIRE(nvrtcGetCUBIN(program, code.data()) == NVRTC_SUCCESS);
  REQUIRE(nvrtcDestroyProgram(&program) == NVRTC_SUCCESS);
  return code;
}

/// A kernel named fill that stores its value at each thread's index, and has a .reqntid, as
/// Triton's do.
std::vector<char> requiring(const std::string& block, const std::string& target = "sm_70") {
  const std::string ptx = ".version 7.0\n.target " + target + R"(
    .address_size 64
    .visible .entry fill(.param .u64 out, .param .u32 n, .param .u32 value) .reqntid )" +
                          block + R"( {
      .reg .b32 %r<6>;
      .reg .b64 %rd<3>;
      .reg .pred %p;
      mov.u32 %r0, %ctaid.x;
      mov.u32 %r1, %ntid.x;
      mov.u32 %r2, %tid.x;
      mad.lo.u32 %r3, %r0, %r1, %r2;
      ld.param.u32 %r4, [n];
      ld.param.u32 %r5, [value];
      ld.param.u64 %rd0, [out];
      mad.wide.u32 %rd1, %r3, 4, %rd0;
      setp.lt.u32 %p, %r3, %r4;
      @%p st.u32 [%rd1], %r5;
      ret;
    })";
  return {ptx.c_str(), ptx.c_str() + ptx.size() + 1};
}

struct as_module {
  explicit as_module(const std::vector<char>& code) {
    support::check(cudaFree(nullptr));
    DRIVER(cuModuleLoadData, &module, code.data());
    DRIVER(cuModuleGetFunction, &kernel, module, "fill");
  }
  void unload() const { DRIVER(cuModuleUnload, module); }

  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
};

struct as_library {
  explicit as_library(const std::vector<char>& code) {
    DRIVER(cuLibraryLoadData, &library, code.data(), nullptr, nullptr, 0, nullptr, nullptr, 0);
    DRIVER(cuLibraryGetKernel, &kernel, library, "fill");
  }
  void unload() const { DRIVER(cuLibraryUnload, library); }

  CUlibrary library = nullptr;
  cudaKernel_t kernel = nullptr;
};

constexpr int count = 5003;

lf::work fill_work() { return lf::cover(count).shared(large_shared_bytes()); }

template <class Kernel>
lf::status launch_fill(Kernel kernel, const lf::work& work, int* out, int value,
                       cudaStream_t stream = nullptr) {
  int n = count;
  void* arguments[] = {static_cast<void*>(&out), &n, &value};
  return lf::try_launch(kernel, work, stream, arguments);
}

}  // namespace

TEMPLATE_TEST_CASE(
    "a loaded kernel launches from a new thread and in a graph, and is refused by name", "",
    as_module, as_library) {
  NEED_GPU();
  const device_buffer<int> out(count);
  const TestType loaded(compiled("__launch_bounds__(192)"));
  lf::status in_thread;
  const lf::work work = fill_work();
  std::thread([&] { in_thread = launch_fill(loaded.kernel, work, out.data(), 1); }).join();
  require_ok(in_thread);
  CHECK(all_equal(out.to_host(), 1));

  captured_graph(cudaStreamPerThread, [&] {
    require_ok(launch_fill(loaded.kernel, work, out.data(), 2, cudaStreamPerThread));
  }).replay(1);
  CHECK(all_equal(out.to_host(), 2));
  check_refused(launch_fill(loaded.kernel, work.block(256), out.data(), 3),
                lf::reason::launch_bounds, {"fill cannot", "192"});
  loaded.unload();
}

TEMPLATE_TEST_CASE("a loaded kernel takes the launch modes, and its own cluster size", "",
                   as_module, as_library) {
  NEED_GPU();
  if (lf::device().sm < 90 && skipped("it needs sm_90")) return;
  const device_buffer<int> out(count);
  const TestType loaded(compiled("__cluster_dims__(4, 1, 1)"));
  CHECK(lf::resources(loaded.kernel).cluster == lf::dims{4, 1, 1});
  int value = 0;
  for (const lf::work& work :
       {fill_work(), fill_work().cooperative(), fill_work().programmatic_dependency()}) {
    require_ok(launch_fill(loaded.kernel, work, out.data(), ++value));
    CHECK(all_equal(out.to_host(), value));
  }
  loaded.unload();
}

TEMPLATE_TEST_CASE("an unloaded kernel's reused address gives no stale plan", "", as_module,
                   as_library) {
  NEED_GPU();
  const device_buffer<int> out(count);
  const std::vector<char> codes[] = {compiled("__launch_bounds__(512)"),
                                     compiled("__launch_bounds__(64)")};
  std::map<const void*, int> last_at;
  int reused_by_the_other = 0;
  for (int load = 0; load < 60; ++load) {
    const int which = load % 3 == 0 ? 0 : 1;
    const TestType loaded(codes[which]);
    const lf::launch_plan plan = lf::plan(loaded.kernel, fill_work());
    REQUIRE(plan.kernel.max_threads == (which == 0 ? 512 : 64));
    require_ok(launch_fill(loaded.kernel, fill_work(), out.data(), load));
    REQUIRE(all_equal(out.to_host(), load));

    for (const void* const address : {static_cast<const void*>(loaded.kernel), plan.owner.kernel}) {
      reused_by_the_other += last_at.count(address) != 0 && last_at[address] != which ? 1 : 0;
      last_at[address] = which;
    }
    loaded.unload();
  }
  if (reused_by_the_other == 0) skipped("the driver reused no address");
}

TEMPLATE_TEST_CASE("a loaded kernel gets its .reqntid, also in the place of one with another", "",
                   as_module, as_library) {
  NEED_GPU();
  const device_buffer<int> out(count);
  const std::pair<const char*, lf::dims> blocks[] = {
      {"512", {512}}, {"128", {128}}, {"50, 3", {50, 3}}, {"512", {512}}};
  const bool captured = GENERATE(true, false);
  int value = 0;
  for (const bool by_exact : {false, true}) {
    for (const auto& block : blocks) {
      CAPTURE(block.first, by_exact, captured);
      const TestType loaded(requiring(block.first));
      const lf::work work = by_exact ? lf::exact(count, block.second) : lf::cover(count);
      const auto launch = [&] {
        require_ok(launch_fill(loaded.kernel, work, out.data(), value, cudaStreamPerThread));
      };
      ++value;
      if (captured) {
        captured_graph(cudaStreamPerThread, launch).replay(1);
      } else {
        launch();
      }
      CHECK(all_equal(out.to_host(), value));
      CHECK(lf::plan(loaded.kernel, lf::strided(count)).block == block.second);
      check_refused(launch_fill(loaded.kernel, lf::exact(1, 64), out.data(), 0),
                    lf::reason::required_block);
      loaded.unload();
    }
  }
}

TEST_CASE("a loaded kernel may require a block of one thread") {
  NEED_GPU();
  // Its own target keeps it from sharing a cache entry with the kernels above.
  const as_module loaded(requiring("1", "sm_60"));
  CHECK(lf::plan(loaded.kernel, lf::cover(count)).grid == lf::dims{count});
  loaded.unload();
}

TEST_CASE("a new thread launches a loaded kernel while another captures in global mode") {
  NEED_GPU();
  const device_buffer<int> out(2 * count);
  const as_library loaded(compiled(""));
  const lf::work work = fill_work();
  cudaStream_t other = nullptr;
  support::check(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
  lf::status in_thread;
  const captured_graph graph(cudaStreamPerThread, [&] {
    std::thread([&] { in_thread = launch_fill(loaded.kernel, work, out.data(), 1, other); }).join();
    require_ok(launch_fill(loaded.kernel, work, out.data() + count, 1, cudaStreamPerThread));
  });
  require_ok(in_thread);
  graph.replay(1);
  CHECK(all_equal(out.to_host(), 1));
  loaded.unload();
}
