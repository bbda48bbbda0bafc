// The CUDA calls that act on a kernel, for kernels that were compiled into the program.
#pragma once

#include <cstring>
#include <launchfit/model/launch_modes.hpp>
#include <launchfit/runtime/toolkit.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

struct launch_config {
  dims grid;
  dims block;
  std::size_t shared_bytes;
  cudaStream_t stream;
  launch_modes modes;
};

/// driver.hpp has another set, for kernels that were loaded at run time.
struct kernel_calls {
  cudaError_t (*resident_blocks)(const void* kernel, int threads, std::size_t shared_bytes,
                                 int& blocks);
  cudaError_t (*resident_clusters)(const void* kernel, const launch_config& config, int& clusters);
  cudaError_t (*largest_cluster)(const void* kernel, const launch_config& config, int& blocks);
  cudaError_t (*add_to_graph)(const void* kernel, const launch_config& config, void** arguments);
  cudaError_t (*set_shared_limit)(const void* kernel, int bytes);
  cudaError_t (*launch)(const void* kernel, const launch_config& config, void** arguments);
};

template <class Last>
cudaError_t unsupported(const void* /*kernel*/, const launch_config& /*config*/, Last /*last*/) {
  return cudaErrorNotSupported;
}

#if LAUNCHFIT_HAS_LAUNCH_ATTRIBUTES
/// The runtime's attributes and the driver's differ only in their names, and have the same numbers.
template <class Attribute>
struct mode_attributes {
  Attribute list[3 + max_own_attributes];
  unsigned count = 0;

  LAUNCHFIT_NOINLINE explicit mode_attributes(const launch_modes& modes) {
    if (modes.has_cluster()) {
      add(cudaLaunchAttributeClusterDimension).clusterDim = {modes.cluster.x, modes.cluster.y,
                                                             modes.cluster.z};
    }
    if (modes.cooperative) add(cudaLaunchAttributeCooperative).cooperative = 1;
    if (modes.programmatic_dependency) {
      add(cudaLaunchAttributeProgrammaticStreamSerialization)
          .programmaticStreamSerializationAllowed = 1;
    }
    for (int i = 0; i < modes.attribute_count; ++i) {
      static_assert(sizeof(Attribute) == sizeof(cudaLaunchAttribute), "and the same layout");
      std::memcpy(&list[count++], &modes.attributes[i], sizeof(Attribute));
    }
  }

 private:
  auto& add(cudaLaunchAttributeID id) {
    Attribute& next = list[count++] = {};
    next.id = static_cast<decltype(next.id)>(id);
    return value_of(next, 0);
  }
  template <class Runtime>
  static auto value_of(Runtime& attribute, int /*preferred*/) -> decltype((attribute.val)) {
    return attribute.val;
  }
  template <class Driver>
  static auto& value_of(Driver& attribute, long /*otherwise*/) {
    return attribute.value;
  }
};

template <class Call>
cudaError_t with_runtime_config(const launch_config& config, Call call) {
  mode_attributes<cudaLaunchAttribute> attributes(config.modes);
  const cudaLaunchConfig_t whole{config.grid,   config.block,    config.shared_bytes,
                                 config.stream, attributes.list, attributes.count};
  return call(&whole);
}
#endif

/// Null, or why the caller's own attributes cannot be passed on: the planner would not see them.
inline const char* problem_with_attributes(const launch_modes& modes) {
#if LAUNCHFIT_HAS_LAUNCH_ATTRIBUTES
  constexpr int carve_out = 14;  // From CUDA 12.5.
  for (int i = 0; i < modes.attribute_count; ++i) {
    const int id = modes.attributes[i].id;
    if (id == cudaLaunchAttributeCooperative) return "write cooperative(), not that attribute.";
    if (id == cudaLaunchAttributeClusterDimension) return "write cluster(), not that attribute.";
    if (id == cudaLaunchAttributeProgrammaticStreamSerialization)
      return "write programmatic_dependency(), not that attribute.";
    if (id == carve_out && modes.cooperative)
      return "a cooperative launch takes its carve-out only from cudaFuncSetAttribute.";
  }
  return nullptr;
#else
  return modes.attribute_count == 0 ? nullptr : "attributes() needs CUDA 11.8 or later.";
#endif
}

struct runtime_calls {
  static cudaError_t resident_blocks(const void* kernel, int threads, std::size_t shared_bytes,
                                     int& blocks) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared_bytes);
  }

#if LAUNCHFIT_HAS_LAUNCH_ATTRIBUTES
  static cudaError_t resident_clusters(const void* kernel, const launch_config& config,
                                       int& clusters) {
    return with_runtime_config(config, [&](const cudaLaunchConfig_t* whole) {
      return cudaOccupancyMaxActiveClusters(&clusters, kernel, whole);
    });
  }

  static cudaError_t largest_cluster(const void* kernel, const launch_config& config, int& blocks) {
    return with_runtime_config(config, [&](const cudaLaunchConfig_t* whole) {
      return cudaOccupancyMaxPotentialClusterSize(&blocks, kernel, whole);
    });
  }
#else
  static constexpr decltype(kernel_calls::resident_clusters) resident_clusters = unsupported;
  static constexpr decltype(kernel_calls::largest_cluster) largest_cluster = unsupported;
#endif

#if LAUNCHFIT_HAS_GRAPHS
  static cudaError_t add_to_graph(const void* kernel, const launch_config& config,
                                  void** arguments) {
    const cudaKernelNodeParams launch{
        const_cast<void*>(kernel), config.grid, config.block, 0, arguments, nullptr};
    cudaGraph_t graph = nullptr;
    cudaGraphNode_t node = nullptr;
    cudaError_t code = cudaGraphCreate(&graph, 0);
    if (code != cudaSuccess) return code;
    code = cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch);
    (void)cudaGraphDestroy(graph);
    return code;
  }
#else
  static constexpr decltype(kernel_calls::add_to_graph) add_to_graph = unsupported;
#endif

  static cudaError_t set_shared_limit(const void* kernel, int bytes) {
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  }

  static cudaError_t launch(const void* kernel, const launch_config& config, void** arguments) {
#if LAUNCHFIT_HAS_LAUNCH_ATTRIBUTES
    if (LAUNCHFIT_UNLIKELY(config.modes.needs_attributes())) {
      return with_runtime_config(config, [&](const cudaLaunchConfig_t* whole) {
        return cudaLaunchKernelExC(whole, kernel, arguments);
      });
    }
#endif
    if (LAUNCHFIT_UNLIKELY(config.modes.cooperative)) {
      return cudaLaunchCooperativeKernel(kernel, config.grid, config.block, arguments,
                                         config.shared_bytes, config.stream);
    }
    return cudaLaunchKernel(kernel, config.grid, config.block, arguments, config.shared_bytes,
                            config.stream);
  }
};

template <class Calls>
constexpr kernel_calls calls_of() {
  return {Calls::resident_blocks, Calls::resident_clusters, Calls::largest_cluster,
          Calls::add_to_graph,    Calls::set_shared_limit,  Calls::launch};
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
