// Kernel nodes are read and set in the shape that the program asks for.
#include <cstring>

#include "src/preload/cuda.hpp"
#include "src/preload/driver.hpp"
#include "src/preload/graph_nodes.hpp"
#include "src/preload/launch_attributes.hpp"
#include "src/preload/rescue.hpp"

namespace preload {
namespace {

bool stays_whole(handle node) {
  for (const int id : tying_attributes) {
    launch_attribute attribute{id, 0, {}};
    if (node != nullptr &&
        CALL_DRIVER(cuGraphKernelNodeGetAttribute, node, id, +attribute.value) == CUDA_SUCCESS &&
        ties_blocks_together(attribute))
      return true;
  }
  return false;
}

handle function_of(const kernel_node& node) { return node.function; }
handle function_of(const kernel_node_v2& node) {
  return node.launch.function != nullptr ? node.launch.function : node.library_kernel;
}
handle function_of(const any_node& node) { return function_of(node.kernel); }

kernel_node* launch_of(kernel_node& node) { return &node; }
kernel_node* launch_of(kernel_node_v2& node) { return &node.launch; }
kernel_node* launch_of(any_node& node) {
  return node.type == CU_GRAPH_NODE_TYPE_KERNEL ? &node.kernel.launch : nullptr;
}

template <class Parameters>
cuda_result as_asked(cuda_result result, Parameters* parameters) {
  if (result == CUDA_SUCCESS && launch_of(*parameters) != nullptr)
    restore_asked_shape(*launch_of(*parameters));
  return result;
}

/// Calls `set(parameters)`, with them split if a launch would be. `node` is null for a new one.
template <class Parameters, class Set>
cuda_result as_it_fits(handle node, Parameters* asked, Set set) {
  if (asked == nullptr) return set(asked);
  std::remove_const_t<Parameters> changed = *asked;
  kernel_node* const shape = launch_of(changed);
  if (shape == nullptr) return set(asked);
  const reviewed_launch chosen =
      review({function_of(changed), shape->grid, shape->block, shape->shared_bytes,
              stays_whole(node), destination::graph},
             false);
  if (chosen.refusal != CUDA_SUCCESS) return chosen.refusal;
  if (!chosen.is_changed) return set(asked);
  shape->grid = chosen.to_submit.grid;
  shape->block = chosen.to_submit.block;
  shape->shared_bytes = chosen.to_submit.shared_bytes;
  return set(&changed);
}

/// Before its blocks are tied together, a node gets back those that the program means.
cuda_result make_whole(handle node) {
  kernel_node shape{};
  if (CALL_DRIVER(cuGraphKernelNodeGetParams, node, &shape) != CUDA_SUCCESS ||
      !restore_asked_shape(shape))
    return CUDA_SUCCESS;
  return CALL_DRIVER(cuGraphKernelNodeSetParams, node, &shape);
}

}  // namespace

cuda_result cuGraphKernelNodeGetParams(handle node, kernel_node* parameters) {
  return as_asked(CALL_DRIVER(cuGraphKernelNodeGetParams, node, parameters), parameters);
}

cuda_result cuGraphKernelNodeGetParams_v2(handle node, kernel_node_v2* parameters) {
  return as_asked(CALL_DRIVER(cuGraphKernelNodeGetParams_v2, node, parameters), parameters);
}

cuda_result cuGraphNodeGetParams(handle node, any_node* parameters) {
  return as_asked(CALL_DRIVER(cuGraphNodeGetParams, node, parameters), parameters);
}

cuda_result cuGraphKernelNodeSetParams(handle node, const kernel_node* parameters) {
  return as_it_fits(node, parameters, [&](auto* given) {
    return CALL_DRIVER(cuGraphKernelNodeSetParams, node, given);
  });
}

cuda_result cuGraphKernelNodeSetParams_v2(handle node, const kernel_node_v2* parameters) {
  return as_it_fits(node, parameters, [&](auto* given) {
    return CALL_DRIVER(cuGraphKernelNodeSetParams_v2, node, given);
  });
}

cuda_result cuGraphNodeSetParams(handle node, any_node* parameters) {
  return as_it_fits(node, parameters,
                    [&](auto* given) { return CALL_DRIVER(cuGraphNodeSetParams, node, given); });
}

cuda_result cuGraphExecKernelNodeSetParams(handle runnable, handle node,
                                           const kernel_node* parameters) {
  return as_it_fits(node, parameters, [&](auto* given) {
    return CALL_DRIVER(cuGraphExecKernelNodeSetParams, runnable, node, given);
  });
}

cuda_result cuGraphExecKernelNodeSetParams_v2(handle runnable, handle node,
                                              const kernel_node_v2* parameters) {
  return as_it_fits(node, parameters, [&](auto* given) {
    return CALL_DRIVER(cuGraphExecKernelNodeSetParams_v2, runnable, node, given);
  });
}

cuda_result cuGraphExecNodeSetParams(handle runnable, handle node, any_node* parameters) {
  return as_it_fits(node, parameters, [&](auto* given) {
    return CALL_DRIVER(cuGraphExecNodeSetParams, runnable, node, given);
  });
}

cuda_result cuGraphAddKernelNode(handle* node, handle graph, const handle* after, std::size_t count,
                                 const kernel_node* parameters) {
  return as_it_fits(nullptr, parameters, [&](auto* given) {
    return CALL_DRIVER(cuGraphAddKernelNode, node, graph, after, count, given);
  });
}

cuda_result cuGraphAddKernelNode_v2(handle* node, handle graph, const handle* after,
                                    std::size_t count, const kernel_node_v2* parameters) {
  return as_it_fits(nullptr, parameters, [&](auto* given) {
    return CALL_DRIVER(cuGraphAddKernelNode_v2, node, graph, after, count, given);
  });
}

cuda_result cuGraphKernelNodeSetAttribute(handle node, int id, const void* value) {
  launch_attribute attribute{id, 0, {}};
  if (value != nullptr) std::memcpy(attribute.value, value, sizeof(launchfit::dims));
  const cuda_result result = ties_blocks_together(attribute) ? make_whole(node) : CUDA_SUCCESS;
  return result != CUDA_SUCCESS ? result
                                : CALL_DRIVER(cuGraphKernelNodeSetAttribute, node, id, value);
}

cuda_result cuGraphKernelNodeCopyAttributes(handle to, handle from) {
  const cuda_result result = stays_whole(from) ? make_whole(to) : CUDA_SUCCESS;
  return result != CUDA_SUCCESS ? result : CALL_DRIVER(cuGraphKernelNodeCopyAttributes, to, from);
}

}  // namespace preload
