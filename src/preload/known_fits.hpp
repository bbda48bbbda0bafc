#pragma once

#include <algorithm>
#include <atomic>

#include "src/preload/launch.hpp"

namespace preload {

/// For each kernel, the block and the dynamic shared memory up to which it is known to fit. A
/// launch reads a word or two of this, and takes no lock. Each word also holds the kernel's handle,
/// or as much of it as there is room for.
class known_fits {
 public:
  static bool has(const launch& asked) {
    constexpr unsigned max_rows = 65535;
    constexpr unsigned max_depth = 64;
    const slot& known = slot_of(asked.function);
    const std::uint64_t threads = std::uint64_t{asked.block.x} * asked.block.y * asked.block.z;
    return holds(known.threads, asked.function, thread_bits, threads) &&
           (asked.grid.y | asked.grid.z) <= max_rows && asked.block.z <= max_depth &&
           (asked.shared_bytes == 0 ||
            holds(known.shared_bytes, asked.function, shared_bits, asked.shared_bytes));
  }

  static void set_threads(handle function, int threads) {
    store(slot_of(function).threads, function, thread_bits, threads);
  }
  static void set_shared_bytes(handle function, int bytes) {
    store(slot_of(function).shared_bytes, function, shared_bits, bytes);
  }

 private:
  using word = std::atomic<std::uint64_t>;
  struct slot {
    word threads;
    word shared_bytes;
  };

  static constexpr unsigned thread_bits = 11;
  static constexpr unsigned shared_bits = 20;
  static inline slot slots_[1 << 13] = {};

  static slot& slot_of(handle function) {
    return slots_[reinterpret_cast<std::uintptr_t>(function) * 0x9E3779B97F4A7C15 >> 51U];
  }

  static bool holds(const word& known, handle function, unsigned bits, std::uint64_t need) {
    const std::uint64_t room =
        known.load(std::memory_order_relaxed) ^ reinterpret_cast<std::uintptr_t>(function) << bits;
    return room >> bits == 0 && need <= room;
  }

  static void store(word& known, handle function, unsigned bits, int room) {
    known.store(reinterpret_cast<std::uintptr_t>(function) << bits |
                    static_cast<unsigned>(std::clamp(room, 0, (1 << bits) - 1)),
                std::memory_order_relaxed);
  }
};

}  // namespace preload
