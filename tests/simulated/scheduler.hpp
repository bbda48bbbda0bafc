// Runs a kernel's threads on the CPU, one cluster at a time. Each runs until it has to wait, and
// the next is picked at random, with some warps far slower than others. So a missing barrier shows.
#pragma once

#include <vector_types.h>

#include <cstddef>
#include <deque>
#include <functional>
#include <vector>

#include "tests/runtime/fake_cuda.hpp"

// NOLINTBEGIN(readability-identifier-naming): CUDA's names.
extern uint3 threadIdx;
extern uint3 blockIdx;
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
  std::deque<std::vector<std::function<void()>>> committed_;
};

enum class async_kind { copies, multiplies, box_stores };
async_groups& own_groups(async_kind kind);

/// This block's place in its cluster.
unsigned own_rank();

/// The shared memory of a block of this cluster, which must still be running. It starts as NaNs.
unsigned char* shared_of(unsigned rank, std::size_t offset, std::size_t bytes);

inline std::size_t offset_in_shared(const void* pointer) {
  return static_cast<std::size_t>(static_cast<const unsigned char*>(pointer) -
                                  shared_of(own_rank(), 0, 0));
}

/// Faults unless these bytes are aligned to `alignment` and inside one allocation.
void check_global(const void* address, std::size_t bytes, std::size_t alignment);

}  // namespace simulated
