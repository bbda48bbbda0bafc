// Limits of a kernel that no attribute reports. The driver tells them by what it accepts.
#pragma once

#include <cstdlib>
#include <launchfit/model/kernel_resources.hpp>
#include <launchfit/runtime/kernel_calls.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

/// The driver copies a kernel's arguments, whose number and sizes we do not know. These suit any:
/// each is all zeros. Null if there is no memory.
LAUNCHFIT_COLD inline void** zero_arguments() {
  static void** const arguments = [] {
    constexpr int max_parameter_bytes = 32768;
    auto** const list = static_cast<void**>(std::calloc(2 * max_parameter_bytes, sizeof(void*)));
    for (int i = 0; list != nullptr && i < max_parameter_bytes; ++i)
      list[i] = static_cast<void*>(list + max_parameter_bytes);
    return list;
  }();
  return arguments;
}

/// Asks whether a kernel takes a shape, by adding it to a graph that never runs. It takes a few
/// microseconds, and is safe while a stream is being captured.
LAUNCHFIT_COLD inline bool takes_shape(const kernel_calls& calls, const void* kernel, dims grid,
                                       dims block) {
  void** const arguments = zero_arguments();
  return arguments != nullptr &&
         calls.add_to_graph(kernel, {grid, block, 0, nullptr, {}}, arguments) == cudaSuccess;
}

struct block_demand {
  dims block{0, 0, 0};  ///< All 0 if any will do, or if the driver cannot say.
  /// With __block_size__, CUDA takes a launch's grid as a count of clusters.
  bool grid_counts_clusters = false;
};

/// `kernel.required_block` is tried first. The others go from the likeliest, so that only a block
/// of an odd size or of three dimensions takes milliseconds to find.
LAUNCHFIT_COLD inline block_demand probe_required_block(const kernel_calls& calls,
                                                        const void* address,
                                                        const kernel_resources& kernel) {
  const bool has_cluster = kernel.cluster.x != 0;
  const dims grid = has_cluster ? kernel.cluster : dims{};
  const auto accepts = [&](dims block) { return takes_shape(calls, address, grid, block); };
  // A block of 1 stands for the required one, so it fails only if the question cannot be asked.
  if (kernel.max_threads < 2 || !accepts({}) || (accepts({2, 1, 1}) && accepts({1, 2, 1})))
    return {};

  const auto found = [&](dims block) {
    return block_demand{block, has_cluster && takes_shape(calls, address, {}, block)};
  };
  if (kernel.required_block.count() > 1 && accepts(kernel.required_block))
    return found(kernel.required_block);
  constexpr unsigned most = max_threads_per_block;
  for (const unsigned step : {32U, 1U}) {
    for (unsigned z = 1; z <= static_cast<unsigned>(max_block_threads_on(2)); ++z) {
      for (unsigned y = 1; y * z <= most; ++y) {
        for (unsigned x = 1; x * y * z <= most; ++x) {
          const unsigned threads = x * y * z;
          if (threads > 1 && threads % step == 0 && accepts({x, y, z})) return found({x, y, z});
        }
      }
    }
  }
  return found({});
}

/// The third of its __launch_bounds__, or else what the GPU allows it: 8, or more once the program
/// has allowed non-portable sizes.
LAUNCHFIT_COLD inline int probe_max_cluster_blocks(const kernel_calls& calls, const void* address,
                                                   dims own_cluster, cudaStream_t stream) {
  const bool has_own = own_cluster.x != 0;
  int most = 0;
  if (calls.largest_cluster(address, {has_own ? own_cluster : dims{}, {}, 0, stream, {}}, most) !=
          cudaSuccess ||
      most < 1) {
    most = kernel_resources().max_cluster_blocks;
  }
  // That answer ignores launch bounds. This question fails above them.
  for (int clusters = 0; !has_own && most > 1; --most) {
    const dims size{static_cast<unsigned>(most), 1, 1};
    if (calls.resident_clusters(address, {size, {}, 0, stream, {size}}, clusters) == cudaSuccess)
      break;
  }
  return most;
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
