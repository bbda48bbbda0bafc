// Runs a kernel's threads on the CPU, one cluster or cooperative grid at a time. Each runs until it
// has to wait, and the next is picked at random, with some warps far slower than others. So a
// missing barrier shows.
#pragma once

#include <vector_types.h>

#include <array>
#include <cstddef>
#include <cstring>
#include <functional>
#include <list>
#include <vector>

#include "tests/runtime/fake_cuda.hpp"

// NOLINTBEGIN(readability-identifier-naming): CUDA's names.
extern uint3 threadIdx;
extern uint3 blockIdx;
extern uint3 blockDim;
extern uint3 gridDim;
// NOLINTEND(readability-identifier-naming)

namespace simulated {

/// Ends the process, as a fault ends a GPU's work.
[[noreturn]] void fault(const char* what);

inline void expect(bool holds, const char* what) {
  if (!holds) fault(what);
}

void run_grid(const fake::launch_record& launch, const std::function<void()>& kernel);

void wait_until(const std::function<bool()>& ready);

enum class scope { warp, block, cluster };
void synchronise(scope among);

int own_lane();

using lane_bytes = std::array<std::uint64_t, 4>;

/// Waits for the whole warp, and returns what each lane gave. That lasts until this lane's next
/// call.
const lane_bytes* exchange_in_warp(const lane_bytes& own);

template <class T>
class from_lanes {
 public:
  explicit from_lanes(const T& own) {
    static_assert(sizeof(T) <= sizeof(lane_bytes), "too large for an exchange");
    lane_bytes bytes{};
    std::memcpy(bytes.data(), &own, sizeof own);
    all_ = exchange_in_warp(bytes);
  }

  const T& operator[](int lane) const { return *reinterpret_cast<const T*>(&all_[lane]); }

 private:
  const lane_bytes* all_;
};

/// In an overlapped launch, a thread that reads global memory before this is a fault.
void note_wait_for_kernel_ahead();

/// Runs `work` at some later time, in no set order.
void defer(std::function<void()> work);

/// A thread's asynchronous operations of one kind. Each runs only when it is waited for.
class async_groups {
 public:
  void add(std::function<void()> operation) { open_.push_back(std::move(operation)); }
  void commit() { committed_.push_back(std::exchange(open_, {})); }
  void wait(std::size_t pending) {
    for (; committed_.size() > pending; committed_.pop_front()) {
      for (const std::function<void()>& operation : committed_.front()) operation();
    }
  }
  bool idle() const;

 private:
  std::vector<std::function<void()>> open_;
  std::list<std::vector<std::function<void()>>> committed_;
};

enum class async_kind { copies, multiplies, bulk_stores };
async_groups& own_groups(async_kind kind);

/// This block's place in its cluster.
unsigned own_rank();

/// The shared memory of a block of this cluster, which must still be running. It starts as NaNs.
unsigned char* shared_of(unsigned rank, std::size_t offset, std::size_t bytes);

inline std::size_t offset_in_shared(const void* pointer) {
  return static_cast<std::size_t>(static_cast<const unsigned char*>(pointer) -
                                  shared_of(own_rank(), 0, 0));
}

/// Faults unless these bytes are aligned to their count and inside this block's shared memory.
inline void check_shared(const void* address, std::size_t bytes) {
  expect(offset_in_shared(address) % bytes == 0, "a misaligned access to shared memory");
  shared_of(own_rank(), offset_in_shared(address), bytes);
}

/// Faults unless these bytes are aligned to `alignment` and inside one allocation.
void check_global(const void* address, std::size_t bytes, std::size_t alignment);

}  // namespace simulated
