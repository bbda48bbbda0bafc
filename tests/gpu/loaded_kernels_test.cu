// Kernels that NVRTC compiles while the program runs.
#include <nvrtc.h>

#include <launchfit/driver.hpp>
#include <map>
#include <thread>

#include "support/driver.hpp"
#include "tests/gpu/capture.hpp"
#include "tests/gpu/harness.hpp"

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
  const std::string target =
      "-arch=sm_" + std::to_string(lf::detail::find_current_device().value()->real.sm);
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

lf::work items() { return lf::cover(count).shared(large_shared_bytes()); }

template <class Kernel>
lf::status fill(Kernel kernel, const lf::work& work, int* out, int value,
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
  const lf::work work = items();
  std::thread([&] { in_thread = fill(loaded.kernel, work, out.data(), 1); }).join();
  require_ok(in_thread);
  CHECK(all_equal(out.to_host(), 1));

  captured_graph(cudaStreamPerThread, [&] {
    require_ok(fill(loaded.kernel, work, out.data(), 2, cudaStreamPerThread));
  }).replay(1);
  CHECK(all_equal(out.to_host(), 2));
  check_refused(fill(loaded.kernel, work.block(256), out.data(), 3), lf::reason::launch_bounds,
                {"fill cannot", "192"});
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
  for (const lf::work& work : {items(), items().cooperative(), items().programmatic_dependency()}) {
    require_ok(fill(loaded.kernel, work, out.data(), ++value));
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
    const lf::launch_plan plan = lf::plan(loaded.kernel, items());
    REQUIRE(plan.kernel.max_threads == (which == 0 ? 512 : 64));
    require_ok(fill(loaded.kernel, items(), out.data(), load));
    REQUIRE(all_equal(out.to_host(), load));

    for (const void* const address : {static_cast<const void*>(loaded.kernel), plan.owner.kernel}) {
      reused_by_the_other += last_at.count(address) != 0 && last_at[address] != which ? 1 : 0;
      last_at[address] = which;
    }
    loaded.unload();
  }
  if (reused_by_the_other == 0) skipped("the driver reused no address");
}
