#include "src/preload/graph_nodes.hpp"

#include "src/preload/registry.hpp"

namespace preload {
namespace {

using launchfit::dims;

constexpr std::size_t max_marks_of_kernel = 512;

struct mark {
  dims asked_block;
  unsigned asked_bytes;
  bool keeps_grid;
  dims block;
  unsigned bytes;
};

/// A graph may outlast all that is known of its kernels, so nothing here is forgotten.
struct marks {
  std::mutex mutex;
  std::map<handle, std::vector<mark>> by_function;
};

const mark* mark_with(const std::vector<mark>& all, dims block, unsigned bytes) {
  const auto found = std::find_if(all.begin(), all.end(), [&](const mark& each) {
    return each.block == block && each.bytes == bytes;
  });
  return found != all.end() ? &*found : nullptr;
}

}  // namespace

bool mark_node(const launch& asked, cli::remedy::kind_type kind, launch& mended) {
  // A node gives back a CUfunction, whatever it was made from.
  handle function =
      function_in_context(asked.function, find_kernel(asked.function)->is_library_kernel);
  const bool keeps_grid = kind == cli::remedy::shrink;
  auto& all = only<marks>();
  const std::scoped_lock<std::mutex> lock(all.mutex);
  std::vector<mark>& own = all.by_function[function];
  for (mended.shared_bytes = (asked.shared_bytes + 1) | 1U;; mended.shared_bytes += 2) {
    const mark* const taken = mark_with(own, mended.block, mended.shared_bytes);
    if (taken == nullptr) break;
    if (taken->asked_block == asked.block && taken->asked_bytes == asked.shared_bytes &&
        taken->keeps_grid == keeps_grid)
      return true;
  }
  if (own.size() == max_marks_of_kernel) return false;
  own.push_back({asked.block, asked.shared_bytes, keeps_grid, mended.block, mended.shared_bytes});
  return true;
}

bool restore_asked_launch(kernel_node& node, handle* library_kernel) noexcept {
  if (twin::restore_original(node, library_kernel)) return true;
  if (node.shared_bytes % 2 == 0) return false;
  auto& all = only<marks>();
  const std::scoped_lock<std::mutex> lock(all.mutex);
  const auto own = all.by_function.find(node.function);
  const mark* const found = own != all.by_function.end()
                                ? mark_with(own->second, node.block, node.shared_bytes)
                                : nullptr;
  if (found == nullptr) return false;
  const auto blocks = [](unsigned count, unsigned size, unsigned asked_size) {
    return static_cast<unsigned>(std::uint64_t{count} * size / asked_size);
  };
  const dims asked = found->asked_block;
  if (!found->keeps_grid) {
    node.grid = {blocks(node.grid.x, node.block.x, asked.x),
                 blocks(node.grid.y, node.block.y, asked.y),
                 blocks(node.grid.z, node.block.z, asked.z)};
  }
  node.block = asked;
  node.shared_bytes = found->asked_bytes;
  return true;
}

}  // namespace preload
