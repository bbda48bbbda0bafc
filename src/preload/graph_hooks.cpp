// Kernel nodes are read and set in the shape that the program asks for.
#include <cstring>

#include "src/preload/cuda.hpp"
#include "src/preload/driver.hpp"
#include "src/preload/graph_nodes.hpp"
#include "src/preload/launch_attributes.hpp"
#include "src/preload/rescue.hpp"
#include "src/preload/session.hpp"

namespace preload {
namespace {

bool stays_whole(handle node) {
  for (const int id : tying_attributes) {
    launch_attribute attribute{id, 0, {}};
    if (CALL_DRIVER(cuGraphKernelNodeGetAttribute, node, id, +attribute.value) == CUDA_SUCCESS &&
        ties_blocks_together(attribute))
      return true;
  }
  return false;
}

/// Null for a node of another kind.
kernel_node* launch_of(kernel_node& node) { return &node; }
kernel_node* launch_of(kernel_node_v2& node) { return &node.launch; }
kernel_node* launch_of(any_node& node) {
  return node.type == CU_GRAPH_NODE_TYPE_KERNEL ? &node.kernel.launch : nullptr;
}

/// The fields that the oldest form lacks.
kernel_node_v2* newer_fields_of(kernel_node&) { return nullptr; }
kernel_node_v2* newer_fields_of(kernel_node_v2& node) { return &node; }
kernel_node_v2* newer_fields_of(any_node& node) { return &node.kernel; }

template <class Parameters>
cuda_result as_asked(cuda_result result, Parameters* parameters) {
  if (result != CUDA_SUCCESS || launch_of(*parameters) == nullptr) return result;
  kernel_node_v2* const newer = newer_fields_of(*parameters);
  restore_asked_launch(*launch_of(*parameters),
                       newer != nullptr ? &newer->library_kernel : nullptr);
  return result;
}

/// Calls `set(parameters)`, with the remedy that a launch would get.
template <class Parameters, class Set>
cuda_result as_it_fits(bool is_tied, Parameters* given, Set set) {
  if (given == nullptr) return set(given);
  std::remove_const_t<Parameters> changed = *given;
  kernel_node* const node = launch_of(changed);
  if (node == nullptr) return set(given);
  kernel_node_v2* const newer = newer_fields_of(changed);
  launch asked{node->function,  node->grid,  node->block, node->shared_bytes,
               node->arguments, node->extra, is_tied,     destination::graph};
  if (asked.function == nullptr && newer != nullptr) {
    asked.function = newer->library_kernel;
    asked.context = newer->context;
  }
  count_launch();
  return submit_with_care(asked, [&](const launch& what) {
    if (&what == &asked) return set(given);
    changed = *given;
    const bool is_twin = what.function != asked.function;
    *node = {is_twin ? what.function : node->function,
             what.grid,
             what.block,
             what.shared_bytes,
             what.arguments,
             what.extra};
    if (is_twin && newer != nullptr) newer->library_kernel = nullptr;
    return set(&changed);
  });
}

/// Before its blocks are tied together, a node gets back those that the program means.
cuda_result make_whole(handle node) {
  kernel_node asked{};
  if (CALL_DRIVER(cuGraphKernelNodeGetParams, node, &asked) != CUDA_SUCCESS ||
      !restore_asked_launch(asked))
    return CUDA_SUCCESS;
  return as_it_fits(true, &asked, [&](auto* given) {
    return CALL_DRIVER(cuGraphKernelNodeSetParams, node, given);
  });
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
  return as_it_fits(stays_whole(node), parameters, [&](auto* given) {
    return CALL_DRIVER(cuGraphKernelNodeSetParams, node, given);
  });
}

cuda_result cuGraphKernelNodeSetParams_v2(handle node, const kernel_node_v2* parameters) {
  return as_it_fits(stays_whole(node), parameters, [&](auto* given) {
    return CALL_DRIVER(cuGraphKernelNodeSetParams_v2, node, given);
  });
}

cuda_result cuGraphNodeSetParams(handle node, any_node* parameters) {
  return as_it_fits(stays_whole(node), parameters,
                    [&](auto* given) { return CALL_DRIVER(cuGraphNodeSetParams, node, given); });
}

cuda_result cuGraphExecKernelNodeSetParams(handle runnable, handle node,
                                           const kernel_node* parameters) {
  return as_it_fits(stays_whole(node), parameters, [&](auto* given) {
    return CALL_DRIVER(cuGraphExecKernelNodeSetParams, runnable, node, given);
  });
}

cuda_result cuGraphExecKernelNodeSetParams_v2(handle runnable, handle node,
                                              const kernel_node_v2* parameters) {
  return as_it_fits(stays_whole(node), parameters, [&](auto* given) {
    return CALL_DRIVER(cuGraphExecKernelNodeSetParams_v2, runnable, node, given);
  });
}

cuda_result cuGraphExecNodeSetParams(handle runnable, handle node, any_node* parameters) {
  return as_it_fits(stays_whole(node), parameters, [&](auto* given) {
    return CALL_DRIVER(cuGraphExecNodeSetParams, runnable, node, given);
  });
}

cuda_result cuGraphAddKernelNode(handle* node, handle graph, const handle* after, std::size_t count,
                                 const kernel_node* parameters) {
  return as_it_fits(false, parameters, [&](auto* given) {
    return CALL_DRIVER(cuGraphAddKernelNode, node, graph, after, count, given);
  });
}

cuda_result cuGraphAddKernelNode_v2(handle* node, handle graph, const handle* after,
                                    std::size_t count, const kernel_node_v2* parameters) {
  return as_it_fits(false, parameters, [&](auto* given) {
    return CALL_DRIVER(cuGraphAddKernelNode_v2, node, graph, after, count, given);
  });
}

cuda_result cuGraphAddNode(handle* node, handle graph, const handle* after, std::size_t count,
                           any_node* parameters) {
  return as_it_fits(false, parameters, [&](auto* given) {
    return CALL_DRIVER(cuGraphAddNode, node, graph, after, count, given);
  });
}

cuda_result cuGraphAddNode_v2(handle* node, handle graph, const handle* after, const void* edges,
                              std::size_t count, any_node* parameters) {
  return as_it_fits(false, parameters, [&](auto* given) {
    return CALL_DRIVER(cuGraphAddNode_v2, node, graph, after, edges, count, given);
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
