// How many blocks an SM holds at once. Tests keep this equal to cuda_occupancy.h and to the driver.
#pragma once

#include <climits>
#include <cstdint>
#include <launchfit/model/kernel_resources.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

constexpr int unlimited = INT_MAX;
constexpr int register_granularity = 256;
constexpr int sub_partitions = 4;

constexpr int warps_in(int threads) { return (threads + warp_size - 1) / warp_size; }

constexpr int registers_per_warp(int registers_per_thread) {
  return round_up(registers_per_thread * warp_size, register_granularity);
}

/// What a block counts against the GPU's limit. Registers come in whole granules per warp, and the
/// check assumes as many warps in each sub-partition: 33 registers allow 768 threads in 32K, not
/// 992.
constexpr int registers_per_block(int registers_per_thread, int threads) {
  return registers_per_warp(registers_per_thread) * round_up(warps_in(threads), sub_partitions);
}

/// The SM's shared memory that one block takes, for `bytes` of static and dynamic together.
constexpr int shared_bytes_allocated(const device_limits& gpu, int bytes) {
  const int granule_mask = gpu.sm >= 80 ? 127 : 255;
  return (bytes + gpu.shared_bytes_reserved + granule_mask) & ~granule_mask;
}

constexpr int blocks_by_threads(const device_limits& gpu, int threads) {
  if (threads > gpu.max_threads_per_block) return 0;
  return gpu.max_threads_per_sm / warp_size / warps_in(threads);
}

constexpr int blocks_by_registers(const device_limits& gpu, int registers, int threads) {
  if (registers_per_warp(registers) == 0) return unlimited;
  if (registers_per_block(registers, threads) > gpu.registers_per_block) return 0;
  // GP100 has two sub-partitions, yet launches only what would also fit the other Pascals' four.
  const int partitions = gpu.sm == 60 ? 2 : sub_partitions;
  const int warps_per_partition = gpu.registers_per_sm / partitions / registers_per_warp(registers);
  // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a block has a thread.
  return warps_per_partition * partitions / warps_in(threads);
}

/// Only dynamic shared memory can be opted in to, but code for one GPU (sm_90a) may declare more.
constexpr int max_static_shared_bytes(const device_limits& gpu) {
  return gpu.sm >= 90 ? gpu.shared_bytes_opt_in : gpu.shared_bytes_per_block;
}

constexpr int blocks_by_shared(const device_limits& gpu, std::int64_t bytes) {
  if (bytes > gpu.shared_bytes_opt_in) return 0;
  const int allocated = shared_bytes_allocated(gpu, static_cast<int>(bytes));
  return allocated == 0 ? unlimited : gpu.shared_bytes_per_sm / allocated;
}

/// From Hopper on, an SM has one or two barriers for each of its block slots.
constexpr int blocks_by_barriers(const device_limits& gpu, int barriers) {
  if (gpu.sm < 90 || barriers == 0) return unlimited;
  const bool one_per_slot = gpu.sm == 101 || gpu.sm == 110 || gpu.sm >= 120;
  return gpu.max_blocks_per_sm * (one_per_slot ? 1 : 2) / barriers;
}

}  // namespace detail

/// The blocks that one SM holds at once, or 0 if such a block cannot launch.
/// `gpu` and `kernel` must pass `validate`.
constexpr int blocks_per_sm(const device_limits& gpu, const kernel_resources& kernel, int threads,
                            std::int64_t dynamic_shared_bytes = 0) {
  using detail::smaller;
  if (threads < 1 || threads > kernel.max_threads || dynamic_shared_bytes < 0) return 0;
  const std::int64_t shared = detail::saturating_add(kernel.static_shared, dynamic_shared_bytes);
  int blocks = gpu.max_blocks_per_sm;
  blocks = smaller(blocks, detail::blocks_by_threads(gpu, threads));
  blocks = smaller(blocks, detail::blocks_by_registers(gpu, kernel.registers, threads));
  blocks = smaller(blocks, detail::blocks_by_shared(gpu, shared));
  if (kernel.static_shared > detail::max_static_shared_bytes(gpu)) blocks = 0;
  return smaller(blocks, detail::blocks_by_barriers(gpu, kernel.barriers));
}

LAUNCHFIT_END_NAMESPACE
