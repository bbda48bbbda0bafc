// Launches a kernel that is too large for its block in each way that the runtime has, and checks
// every result. Alone it fails. It exits 77 without a GPU.
#include <cstdio>
#include <thread>
#include <vector>

#include "support/cuda.hpp"
#include "support/register_heavy.hpp"

namespace {

constexpr unsigned count = 4096;
constexpr int width = 80;

template <int Seed>
__global__ void heavy(unsigned* out, int rounds) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = support::mix<width>(i + Seed, rounds);
}

template <int Seed, class Launch>
void check(const char* how, Launch launch) {
  unsigned* out = nullptr;
  support::check(cudaMalloc(&out, count * sizeof *out));
  launch(heavy<Seed>, out);
  support::check(cudaGetLastError());
  support::check(cudaDeviceSynchronize());
  std::vector<unsigned> results(count);
  support::check(cudaMemcpy(results.data(), out, count * sizeof *out, cudaMemcpyDeviceToHost));
  for (unsigned i = 0; i < count; ++i) {
    if (results[i] != support::mix<width>(i + Seed, 3)) throw std::runtime_error(how);
  }
}

using kernel = void (*)(unsigned*, int);

void plainly(kernel work, unsigned* out) { work<<<count / 1024, 1024>>>(out, 3); }

void in_a_graph(kernel work, unsigned* out) {
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  support::check(cudaStreamCreate(&stream));
  support::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  work<<<count / 1024, 1024, 0, stream>>>(out, 3);
  support::check(cudaStreamEndCapture(stream, &graph));
  support::check(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
  support::check(cudaGraphLaunch(runnable, stream));
}

/// Captures one block, reads the node back, and gives it the whole grid.
void in_an_updated_node(kernel work, unsigned* out) {
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  support::check(cudaStreamCreate(&stream));
  support::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  work<<<1, 1024, 0, stream>>>(out, 3);
  support::check(cudaStreamEndCapture(stream, &graph));

  cudaGraphNode_t node = nullptr;
  std::size_t nodes = 1;
  cudaKernelNodeParams launch{};
  support::check(cudaGraphGetNodes(graph, &node, &nodes));
  support::check(cudaGraphKernelNodeGetParams(node, &launch));
  if (launch.gridDim.x != 1 || launch.blockDim.x != 1024 || launch.sharedMemBytes != 0)
    throw std::runtime_error("The node has another shape.");
  launch.gridDim.x = count / 1024;
  support::check(cudaGraphKernelNodeSetParams(node, &launch));

  cudaGraphExec_t runnable = nullptr;
  support::check(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
  support::check(cudaGraphLaunch(runnable, stream));
}

void with_attributes(kernel work, unsigned* out) {
  cudaLaunchAttribute priority{};
  priority.id = cudaLaunchAttributePriority;
  const cudaLaunchConfig_t config{count / 1024, 1024, 0, nullptr, &priority, 1};
  support::check(cudaLaunchKernelEx(&config, work, out, 3));
}

void from_threads(kernel work, unsigned* out) {
  std::vector<std::thread> threads(8);
  for (std::thread& each : threads) each = std::thread(plainly, work, out);
  for (std::thread& each : threads) each.join();
}

}  // namespace

int main() try {
  if (!support::why_no_gpu().empty()) return 77;
  check<0>("plainly", plainly);
  check<1>("in a graph", in_a_graph);
  check<1>("in an updated node", in_an_updated_node);
  check<2>("with attributes", with_attributes);
  check<3>("from threads", from_threads);
  support::check(cudaDeviceReset());
  check<0>("after a reset", plainly);
  std::puts("All are right.");
  return 0;
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return 1;
}
