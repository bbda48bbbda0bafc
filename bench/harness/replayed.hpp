#pragma once

#include <functional>
#include <launchfit/runtime/toolkit.hpp>
#include <memory>

#include "support/cuda.hpp"

namespace bench {

#if LAUNCHFIT_HAS_CAPTURE_MODES
/// Captures what `enqueue` puts in its stream, and returns a function that launches that graph.
inline std::function<void()> replayed(const std::function<void(cudaStream_t)>& enqueue) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  support::check(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  enqueue(cudaStreamPerThread);
  support::check(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  support::check(cudaGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  support::check(cudaGraphDestroy(graph));
  const std::shared_ptr<CUgraphExec_st> owner(executable, cudaGraphExecDestroy);
  return [owner] { support::check(cudaGraphLaunch(owner.get(), nullptr)); };
}
#endif

}  // namespace bench
