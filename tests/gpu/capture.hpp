#pragma once

#include <cuda_runtime.h>

#include <launchfit/runtime/toolkit.hpp>

#include "support/device_buffer.hpp"

// Tests that capture are left out before CUDA 10.1.
#if LAUNCHFIT_HAS_CAPTURE_MODES

/// What `enqueue` puts in `stream`, as a graph.
class captured_graph {
 public:
  template <class Enqueue>
  captured_graph(cudaStream_t stream, Enqueue enqueue) : stream_(stream) {
    support::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    try {
      enqueue();
    } catch (...) {
      // Or else every later test would fail too.
      (void)cudaStreamEndCapture(stream, &graph_);
      throw;
    }
    support::check(cudaStreamEndCapture(stream, &graph_));
  }
  ~captured_graph() { (void)cudaGraphDestroy(graph_); }
  captured_graph(const captured_graph&) = delete;
  captured_graph& operator=(const captured_graph&) = delete;

  std::size_t nodes() const {
    std::size_t count = 0;
    support::check(cudaGraphGetNodes(graph_, nullptr, &count));
    return count;
  }

  cudaGraphNode_t first_node() const {
    cudaGraphNode_t node = nullptr;
    std::size_t count = 1;
    support::check(cudaGraphGetNodes(graph_, &node, &count));
    return node;
  }

  void replay(int times) const {
    cudaGraphExec_t executable = nullptr;
    support::check(cudaGraphInstantiate(&executable, graph_, nullptr, nullptr, 0));
    for (int i = 0; i < times; ++i) support::check(cudaGraphLaunch(executable, stream_));
    support::check(cudaStreamSynchronize(stream_));
    support::check(cudaGraphExecDestroy(executable));
  }

 private:
  cudaStream_t stream_;
  cudaGraph_t graph_ = nullptr;
};
#endif
