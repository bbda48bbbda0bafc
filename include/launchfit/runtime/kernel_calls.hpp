// The CUDA calls that act on a kernel, for kernels that were compiled into the program.
#pragma once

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
  cudaError_t (*resident_blocks)(const void* kernel, int threads, int& blocks);
  cudaError_t (*resident_clusters)(const void* kernel, const launch_config& config, int& clusters);
  cudaError_t (*set_shared_limit)(const void* kernel, int bytes);
  cudaError_t (*launch)(const void* kernel, const launch_config& config, void** arguments);
};

#if LAUNCHFIT_HAS_LAUNCH_ATTRIBUTES
/// The runtime's attributes and the driver's differ only in their names, and have the same numbers.
template <class Attribute>
struct mode_attributes {
  Attribute list[3] = {};
  unsigned count = 0;

  explicit mode_attributes(const launch_modes& modes) {
    if (modes.has_cluster()) {
      add(cudaLaunchAttributeClusterDimension).clusterDim = {modes.cluster.x, modes.cluster.y,
                                                             modes.cluster.z};
    }
    if (modes.cooperative) add(cudaLaunchAttributeCooperative).cooperative = 1;
    if (modes.programmatic_dependency) {
      add(cudaLaunchAttributeProgrammaticStreamSerialization)
          .programmaticStreamSerializationAllowed = 1;
    }
  }

 private:
  auto& add(cudaLaunchAttributeID id) {
    Attribute& next = list[count++];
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

struct runtime_calls {
  static cudaError_t resident_blocks(const void* kernel, int threads, int& blocks) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, 0);
  }

#if LAUNCHFIT_HAS_LAUNCH_ATTRIBUTES
  static cudaError_t resident_clusters(const void* kernel, const launch_config& config,
                                       int& clusters) {
    return with_runtime_config(config, [&](const cudaLaunchConfig_t* whole) {
      return cudaOccupancyMaxActiveClusters(&clusters, kernel, whole);
    });
  }
#else
  static cudaError_t resident_clusters(const void*, const launch_config&, int&) {
    return cudaErrorNotSupported;
  }
#endif

  static cudaError_t set_shared_limit(const void* kernel, int bytes) {
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  }

  static cudaError_t launch(const void* kernel, const launch_config& config, void** arguments) {
#if LAUNCHFIT_HAS_LAUNCH_ATTRIBUTES
    if (config.modes.has_cluster() || config.modes.programmatic_dependency) {
      return with_runtime_config(config, [&](const cudaLaunchConfig_t* whole) {
        return cudaLaunchKernelExC(whole, kernel, arguments);
      });
    }
#endif
    if (config.modes.cooperative) {
      return cudaLaunchCooperativeKernel(kernel, config.grid, config.block, arguments,
                                         config.shared_bytes, config.stream);
    }
    return cudaLaunchKernel(kernel, config.grid, config.block, arguments, config.shared_bytes,
                            config.stream);
  }
};

template <class Calls>
constexpr kernel_calls calls_of() {
  return {Calls::resident_blocks, Calls::resident_clusters, Calls::set_shared_limit, Calls::launch};
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
