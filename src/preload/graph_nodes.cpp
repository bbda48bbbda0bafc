#include "src/preload/graph_nodes.hpp"

#include "src/preload/cuda.hpp"
#include "src/preload/registry.hpp"

namespace preload {
namespace {

using launchfit::dims;

constexpr std::size_t max_splits_of_kernel = 512;

struct split {
  dims asked;
  dims block;
};

/// A graph may outlast all that is known of its kernels, so nothing here is forgotten.
struct marked_splits {
  std::mutex mutex;
  std::map<handle, std::vector<split>> by_function;
};

}  // namespace

std::optional<unsigned> mark_of_split(handle function, dims asked, dims block) noexcept try {
  // A node gives back a CUfunction, whatever it was made from.
  if (find_kernel(function)->is_library_kernel &&
      cuKernelGetFunction(&function, function) != CUDA_SUCCESS)
    return {};
  auto& all = only<marked_splits>();
  const std::scoped_lock<std::mutex> lock(all.mutex);
  std::vector<split>& splits = all.by_function[function];
  std::size_t index = 0;
  while (index < splits.size() && (splits[index].asked != asked || splits[index].block != block))
    ++index;
  if (index == max_splits_of_kernel) return {};
  if (index == splits.size()) splits.push_back({asked, block});
  return static_cast<unsigned>(2 * index + 1);
} catch (const std::exception&) {
  return {};
}

bool restore_asked_shape(kernel_node& node) noexcept {
  if (node.shared_bytes % 2 == 0) return false;
  auto& all = only<marked_splits>();
  const std::scoped_lock<std::mutex> lock(all.mutex);
  const auto splits = all.by_function.find(node.function);
  const std::size_t index = node.shared_bytes / 2;
  if (splits == all.by_function.end() || index >= splits->second.size()) return false;
  const auto [asked, block] = splits->second[index];
  if (block != node.block) return false;
  node.grid = {node.grid.x / (asked.x / block.x), node.grid.y / (asked.y / block.y),
               node.grid.z / (asked.z / block.z)};
  node.block = asked;
  node.shared_bytes = 0;
  return true;
}

}  // namespace preload
