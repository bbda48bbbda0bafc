// The attributes of a launch or a graph node that keep its blocks as they are.
#pragma once

#include "src/preload/cuda.hpp"

namespace preload {

/// With the last, a kernel may set the node's grid.
constexpr int tying_attributes[] = {CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
                                    CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                    CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION,
                                    CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE};

inline bool ties_blocks_together(const launch_attribute& attribute) {
  const unsigned* const value = attribute.value;
  switch (attribute.id) {
    case CU_LAUNCH_ATTRIBUTE_COOPERATIVE:
    case CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE: return value[0] != 0;
    case CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION:
    case CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION:
      return (value[0] | value[1] | value[2]) > 1;
    default: return false;
  }
}

}  // namespace preload
