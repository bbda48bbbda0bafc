#include "tests/simulated/tma.hpp"

#include <cstring>

#include "tests/simulated/scheduler.hpp"

namespace simulated {
namespace {

struct tensor {
  unsigned char* data;
  std::array<std::uint64_t, 3> sizes;
  std::array<std::uint64_t, 2> step_bytes;
  unsigned box_lines;
};

}  // namespace

CUresult encode_tensor_map(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank, void* data,
                           const cuuint64_t* sizes, const cuuint64_t* step_bytes,
                           const cuuint32_t* box, const cuuint32_t* /*element_steps*/,
                           CUtensorMapInterleave /*interleave*/, CUtensorMapSwizzle swizzle,
                           CUtensorMapL2promotion /*promotion*/, CUtensorMapFloatOOBfill /*fill*/) {
  expect(type == CU_TENSOR_MAP_DATA_TYPE_UINT16 && rank == 3 && box[0] == 64 && box[2] == 1 &&
             swizzle == CU_TENSOR_MAP_SWIZZLE_128B,
         "a kind of tensor map that is not simulated");
  const tensor facts{static_cast<unsigned char*>(data),
                     {{sizes[0], sizes[1], sizes[2]}},
                     {{step_bytes[0], step_bytes[1]}},
                     box[1]};
  bool valid = reinterpret_cast<std::uintptr_t>(map) % 64 == 0 &&
               reinterpret_cast<std::uintptr_t>(data) % 16 == 0 && box[1] <= 256;
  for (const std::uint64_t size : facts.sizes) valid &= size > 0 && size <= std::uint64_t{1} << 32U;
  for (const std::uint64_t step : facts.step_bytes) valid &= step % 16 == 0 && step >> 40U == 0;
  std::memcpy(map, &facts, sizeof facts);
  return valid ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

int copy_box(const CUtensorMap& map, std::array<int, 3> corner, box_way way, unsigned rank,
             std::size_t offset) {
  tensor facts{};
  std::memcpy(static_cast<void*>(&facts), &map, sizeof facts);
  const std::size_t bytes = std::size_t{128} * facts.box_lines;
  expect(offset % 1024 == 0, "a swizzled box that is not aligned to 1024 bytes");
  unsigned char* const box = shared_of(rank, offset, bytes);

  for (std::size_t at = 0; at < bytes; at += 2) {
    const std::uint64_t x = static_cast<std::uint64_t>(corner[0]) + at % 128 / 2;
    const std::uint64_t y = static_cast<std::uint64_t>(corner[1]) + at / 128;
    const auto z = static_cast<std::uint64_t>(corner[2]);
    unsigned char* const in_shared = box + swizzled(at);
    if (x >= facts.sizes[0] || y >= facts.sizes[1] || z >= facts.sizes[2]) {
      if (way == box_way::to_shared) std::memset(in_shared, 0, 2);
      continue;
    }
    unsigned char* const in_global =
        facts.data + 2 * x + y * facts.step_bytes[0] + z * facts.step_bytes[1];
    std::memcpy(way == box_way::to_shared ? in_shared : in_global,
                way == box_way::to_shared ? in_global : in_shared, 2);
  }
  return static_cast<int>(bytes);
}

}  // namespace simulated
