// Tensor maps of 16-bit elements with the 128-byte swizzle, which is all that the kernels use.
#pragma once

#include <cuda.h>

#include <array>
#include <cstddef>

namespace simulated {

/// Where a byte at this offset in shared memory is once its line's 16-byte chunks are permuted.
constexpr std::size_t swizzled(std::size_t offset) { return offset ^ ((offset >> 3U) & 0x70U); }

/// Keeps the driver's documented conditions.
decltype(cuTensorMapEncodeTiled) encode_tensor_map;

enum class box_way { to_shared, to_global };

/// Copies between the tensor and a block's shared memory, and returns the box's bytes.
int copy_box(const CUtensorMap& map, std::array<int, 3> corner, box_way way, unsigned rank,
             std::size_t offset);

}  // namespace simulated
