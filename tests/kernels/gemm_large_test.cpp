// What the simulated GPU is too slow for, or does not have.
#include <launchfit/kernels/tune_gemm.hpp>
#include <set>
#include <thread>

#include "kernels/gemm/choose.hpp"
#include "tests/gpu/capture.hpp"
#include "tests/kernels/gemm_case.hpp"
#include "tests/support/temporary_file.hpp"

#if LAUNCHFIT_HAS_GREEN_CONTEXTS
#include "support/green_context.hpp"
#endif

TEMPLATE_TEST_CASE("m, n and the batch may each exceed 65,535 tiles", "", float, __half) {
  NEED_GPU_BYTES(std::int64_t{1} << 30);
  gemm_case<TestType>({plain, plain, 65536 * 256 + 8, 1, 1}, 1, 0, {}, {0, 8}).check_public_call();
  gemm_case<TestType>({plain, turned, 1, 65536 * 128 + 1, 1}).check_public_call();
  gemm_case<TestType>({plain, plain, 1, 1, 1, 70000}).check_public_call();
  gemm_case<TestType>({plain, plain, 8, 1, 8, 70000}).check_public_call();
}

TEST_CASE("every variant reaches elements beyond 2^32") {
  constexpr std::int64_t ld = (std::int64_t{1} << 29) + (1 << 27);
  constexpr std::size_t count = 7 * ld + 24;
  NEED_GPU_BYTES(2 * count);
  // A, B and C are 8 x 8, and lie one below the other.
  const device_buffer<__half> all(count);
  const auto column = [&](std::int64_t j) { return all.data() + j * ld; };
  const auto job = lf::detail::job_of<__half>({{plain, plain, 8, 8, 8},
                                               1,
                                               {column(0), ld, 0},
                                               {column(0) + 8, ld, 0},
                                               0,
                                               {column(0) + 16, ld, 0}});
  for (const auto& choice : gemm_choices(job, lf::device())) {
    INFO(choice.variant->label.name);
    for (int j = 0; j < 8; ++j) {
      std::vector<double> values(24, NAN);
      std::fill_n(values.begin(), 16, j + 1);
      support::check(
          cudaMemcpy(column(j), stored_as<__half>(values).data(), 48, cudaMemcpyHostToDevice));
    }
    require_ok(choice.submit(job, nullptr));
    CHECK(as_doubles(all.to_host(count - 8, 8)) == std::vector<double>(8, 36 * 8));
  }
}

TEST_CASE("each product of a chain sees the one before it, also in a graph") {
  NEED_GPU();
  constexpr int side = 512;
  const auto rotation_by = [](std::size_t places) {
    std::vector<double> matrix(side * side);
    for (std::size_t i = 0; i < side; ++i) matrix[i * side + (i + places) % side] = 1;
    return matrix;
  };
  const std::vector<double> shift = rotation_by(1);
  const device_buffer<__half> by(stored_as<__half>(shift));
  const device_buffer<__half> even(stored_as<__half>(shift));
  const device_buffer<__half> odd(shift.size());
  cudaStream_t stream = nullptr;
  support::check(cudaStreamCreate(&stream));
  const auto shift_by = [&](int places) {
    for (int i = 0; i < places; ++i) {
      require_ok(lf::gemm(plain, plain, side, side, side, 1, by.data(), side,
                          (i % 2 == 0 ? even : odd).data(), side, 0,
                          (i % 2 == 0 ? odd : even).data(), side, stream));
    }
  };
#if LAUNCHFIT_HAS_CAPTURE_MODES
  captured_graph(stream, [&] { shift_by(20); }).replay(2);
#else
  shift_by(40);
#endif
  shift_by(100);
  CHECK((as_doubles(even.to_host()) == rotation_by(141)));
  support::check(cudaStreamDestroy(stream));
}

TEST_CASE("a chain of split products shares one workspace, and repeats bit for bit") {
  NEED_GPU();
  const gemm_case<float> first({turned, plain, 32, 24, 20000});
  const gemm_case<float> second({plain, turned, 24, 32, 30000});
  const device_buffer<char> workspace(
      *lf::gemm_workspace_bytes<float>({turned, plain, 32, 32, 30000}));
  constexpr std::size_t size = 32 * 24;
  const device_buffer<float> results(100 * size, 0xFF);
  for (std::size_t i = 0; i < 100; ++i) {
    auto given = (i % 2 == 0 ? first : second).with_result_in(results);
    given.c.data += i * size;
    require_ok(gemm_case<float>::call_gemm(given, nullptr, {workspace.data(), workspace.bytes()}));
  }
  const std::vector<float> all = results.to_host();
  CHECK(std::equal(all.begin() + 2 * size, all.end(), all.begin()));
}

#if LAUNCHFIT_HAS_MEMORY_POOLS
TEST_CASE("products that borrow their workspaces on several streams at once repeat bit for bit") {
  NEED_GPU();
  const gemm_case<float> first({turned, plain, 32, 24, 20000});
  const gemm_case<float> second({plain, turned, 24, 32, 30000});
  first.check_public_call();
  constexpr std::size_t size = 32 * 24;
  const device_buffer<float> results(400 * size, 0xFF);
  support::check(cudaDeviceSynchronize());

  std::vector<std::thread> threads;
  threads.reserve(4);
  for (std::size_t thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&, thread] {
      for (std::size_t i = thread; i < 400; i += 4) {
        auto given = (i % 2 == 0 ? first : second).with_result_in(results);
        given.c.data += i * size;
        // Two of the threads share a stream. A failure leaves NaNs.
        (void)gemm_case<float>::call_gemm(given, thread < 2 ? cudaStreamPerThread : nullptr);
      }
      (void)cudaStreamSynchronize(cudaStreamPerThread);
    });
  }
  for (std::thread& each : threads) each.join();
  const std::vector<float> all = results.to_host();
  CHECK(std::equal(all.begin() + 2 * size, all.end(), all.begin()));
}

TEST_CASE("a graph owns the workspace that it borrows, has no memory node, and gives it back") {
  NEED_GPU();
  const gemm_case<float> deep({turned, plain, 32, 24, 20000});
  const gemm_case<float> other({plain, turned, 24, 32, 30000});
  deep.check_public_call();
  support::check(cudaDeviceSynchronize());
  const auto capture = [&](const auto& given) {
    support::check(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    const lf::status outcome = gemm_case<float>::call_gemm(given, cudaStreamPerThread);
    cudaGraph_t graph = nullptr;
    support::check(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    require_ok(outcome);
    return graph;
  };

  deep.check([&](const auto& given) {
    cudaGraph_t graph = capture(given);
    std::size_t nodes = 0;
    support::check(cudaGraphGetNodes(graph, nullptr, &nodes));
    CHECK(nodes == 2);
    cudaGraph_t clone = nullptr;
    cudaGraphExec_t executable = nullptr;
    support::check(cudaGraphClone(&clone, graph));
    support::check(cudaGraphDestroy(graph));
    support::check(cudaGraphInstantiate(&executable, clone, 0));
    support::check(cudaGraphDestroy(clone));
    other.check_public_call();
    support::check(cudaGraphLaunch(executable, nullptr));
    support::check(cudaGraphExecDestroy(executable));
    return lf::status();
  });

  const device_buffer<float> result(32 * 24);
  std::set<const void*> workspaces;
  for (int i = 0; i < 200; ++i) {
    cudaGraph_t graph = capture(deep.with_result_in(result));
    cudaGraphNode_t node = nullptr;
    std::size_t count = 1;
    cudaKernelNodeParams launch{};
    support::check(cudaGraphGetRootNodes(graph, &node, &count));
    support::check(cudaGraphKernelNodeGetParams(node, &launch));
    workspaces.insert(static_cast<lf::detail::gemm_job<float>*>(launch.kernelParams[0])->partials);
    support::check(cudaGraphDestroy(graph));
  }
  CHECK(workspaces.size() < 100);
}
#endif

TEST_CASE("tune_gemm stores a second line where a workspace would split k") {
  NEED_GPU();
  const temporary_file file;
  require_ok(lf::tune_gemm<float>({turned, plain, 4, 1, 262144}, {file.path(), {}}));
  CHECK_THAT(contents_of(file.path()), contains("| TN aligned inputs | 4 x 1 x 262144"));
  CHECK_THAT(contents_of(file.path()), contains("| TN aligned inputs, split k | 4 x 1 x 262144"));
}

TEST_CASE("gemm may be a thread's first CUDA call") {
  NEED_GPU();
  const gemm_case<__half> product({plain, plain, 64, 64, 64});
  product.check_public_call();
  product.check([](const auto& given) {
    lf::status outcome;
    std::thread([&] { outcome = gemm_case<__half>::call_gemm(given, nullptr); }).join();
    return outcome;
  });
}

#if LAUNCHFIT_HAS_GREEN_CONTEXTS
TEST_CASE("gemm runs in a green context, even one that cannot hold a large cluster") {
  NEED_GPU();
  if (lf::device().sm != 90 && skipped("not an sm_90 GPU")) return;
  const gemm_case<__half> product({turned, plain, 512, 64, 4096});
  for (const unsigned sms : {6U, 8U}) {
    const support::green_context green(sms);
    product.check([&](const auto& given) {
      support::check(cudaDeviceSynchronize());
      lf::status outcome = gemm_case<__half>::call_gemm(given, green.stream);
      support::check(cudaStreamSynchronize(green.stream));
      return outcome;
    });
    green.within([&] { product.check_public_call(); });
  }
}
#endif

#ifdef LAUNCHFIT_BUILT_FOR_SM_90A
TEST_CASE("an sm_90 GPU loads the sm_90a code") {
  NEED_GPU();
  if (lf::device().sm != 90 && skipped("not an sm_90 GPU")) return;
  for (const auto& variant : lf::detail::hopper_variants<__half>())
    CHECK(lf::max_block(variant.kernel) == variant.threads);
}
#endif
