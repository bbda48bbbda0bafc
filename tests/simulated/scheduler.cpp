#include "tests/simulated/scheduler.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "tests/simulated/fibre.hpp"

uint3 threadIdx;
uint3 blockIdx;
uint3 blockDim;
uint3 gridDim;

namespace simulated {
namespace {

struct thread {
  const std::function<bool()>* awaited = nullptr;
  bool ended = false;
  bool has_waited_for_kernel_ahead = false;
  unsigned exchanges = 0;
  std::array<async_groups, 3> groups;
};

struct barrier {
  unsigned arrived = 0;
  unsigned phase = 0;
};

struct block {
  std::vector<uint4> shared;
  unsigned running = 0;
  barrier all;
  std::array<barrier, 32> warps;
  /// Two take turns, since a lane may start the next exchange while others read the last.
  std::array<std::vector<lane_bytes>, 2> exchanged;
};

/// The blocks that must run together.
uint2 blocks_together(const fake::launch_record& launch) {
  if (launch.modes.cooperative) return {launch.grid.x, 1};
  return {std::max(launch.modes.cluster.x, 1U), std::max(launch.modes.cluster.y, 1U)};
}

class cluster {
 public:
  cluster(const fake::launch_record& launch, uint3 first_block, const std::function<void()>& body)
      : kernel(body),
        block_threads(static_cast<unsigned>(launch.block.count())),
        shared_bytes(launch.shared_bytes),
        blocks(std::size_t{blocks_together(launch).x} * blocks_together(launch).y),
        threads(blocks.size() * block_threads),
        first_block_(first_block),
        width_(blocks_together(launch).x) {
    for (block& each : blocks) {
      each.shared.assign(shared_bytes / 16 + 1, {~0U, ~0U, ~0U, ~0U});
      each.running = block_threads;
    }
    expect(threads.size() <= max_fibres, "more threads at once than there are stacks for");
  }

  void run();

  const std::function<void()>& kernel;
  unsigned block_threads;
  std::size_t shared_bytes;
  std::vector<block> blocks;
  std::vector<thread> threads;
  barrier all;
  std::vector<std::function<void()>> deferred;
  unsigned current = 0;

 private:
  bool resume(unsigned index);

  uint3 first_block_;
  unsigned width_;
};

cluster* active = nullptr;

thread& self() { return active->threads[active->current]; }

void thread_main() {
  active->kernel();
  for (const async_groups& each : self().groups)
    expect(each.idle(), "a thread ended before its asynchronous work");
  self().ended = true;
  --active->blocks[own_rank()].running;
  yield_fibre();
}

bool cluster::resume(unsigned index) {
  const thread& next = threads[index];
  if (next.ended || (next.awaited != nullptr && !(*next.awaited)())) return false;
  current = index;
  const unsigned own = index % block_threads;
  threadIdx = {own % blockDim.x, own / blockDim.x % blockDim.y, own / blockDim.x / blockDim.y};
  const unsigned rank = index / block_threads;
  blockIdx = {first_block_.x + rank % width_, first_block_.y + rank / width_, first_block_.z};
  resume_fibre(index, thread_main);
  return true;
}

void cluster::run() {
  static std::minstd_rand random(1);
  std::vector<unsigned> order(threads.size());
  std::vector<unsigned> slowness(threads.size() / 32 + 1);
  for (unsigned i = 0; i < order.size(); ++i) order[i] = i;
  for (unsigned& each : slowness) each = random() % 3 == 0 ? 8 : 1;
  std::shuffle(order.begin(), order.end(), random);

  const auto running = [](const block& each) { return each.running > 0; };
  bool stalled = false;
  for (unsigned pass = 0; std::any_of(blocks.begin(), blocks.end(), running); ++pass) {
    bool progress = false;
    for (const unsigned index : order) {
      if (stalled || (pass & (slowness[index / 32] - 1)) == 0) progress |= resume(index);
    }
    if (!deferred.empty() && !progress) {
      std::swap(deferred[random() % deferred.size()], deferred.back());
      deferred.back()();
      deferred.pop_back();
      progress = true;
    }
    expect(progress || !stalled, "deadlock");
    stalled = !progress;
  }
  expect(deferred.empty(), "a cluster ended before its copies");
}

}  // namespace

void fault(const char* what) {
  (void)std::fprintf(stderr, "Simulated fault near thread %u of block %u: %s\n", threadIdx.x,
                     blockIdx.x, what);
  std::abort();
}

void run_grid(const fake::launch_record& launch, const std::function<void()>& kernel) {
  gridDim = {launch.grid.x, launch.grid.y, launch.grid.z};
  blockDim = {launch.block.x, launch.block.y, launch.block.z};
  const uint2 together = blocks_together(launch);
  for (unsigned row = 0; row < gridDim.y * gridDim.z; row += together.y) {
    for (unsigned x = 0; x < gridDim.x; x += together.x) {
      cluster next(launch, {x, row % gridDim.y, row / gridDim.y}, kernel);
      active = &next;
      next.run();
      active = nullptr;
    }
  }
}

void wait_until(const std::function<bool()>& ready) {
  thread& waiting = self();
  waiting.awaited = &ready;
  yield_fibre();
  waiting.awaited = nullptr;
}

void synchronise(scope among) {
  block& own = active->blocks[own_rank()];
  barrier& meeting = among == scope::warp    ? own.warps.at(threadIdx.x / 32)
                     : among == scope::block ? own.all
                                             : active->all;
  const std::size_t expected = among == scope::warp    ? 32
                               : among == scope::block ? active->block_threads
                                                       : active->threads.size();
  const unsigned phase = meeting.phase;
  if (++meeting.arrived == expected) meeting = {0, phase + 1};
  wait_until([&] { return meeting.phase != phase; });
}

int own_lane() { return static_cast<int>(threadIdx.x % 32); }

const lane_bytes* exchange_in_warp(const lane_bytes& own) {
  std::vector<lane_bytes>& all = active->blocks[own_rank()].exchanged.at(self().exchanges++ % 2);
  all.resize(active->block_threads);
  all[threadIdx.x] = own;
  synchronise(scope::warp);
  return &all[std::size_t{threadIdx.x} / 32 * 32];
}

void note_wait_for_kernel_ahead() { self().has_waited_for_kernel_ahead = true; }

void defer(std::function<void()> work) { active->deferred.push_back(std::move(work)); }

bool async_groups::idle() const {
  return open_.empty() && std::all_of(committed_.begin(), committed_.end(),
                                      [](const auto& group) { return group.empty(); });
}

async_groups& own_groups(async_kind kind) {
  return self().groups.at(static_cast<std::size_t>(kind));
}

unsigned own_rank() { return active->current / active->block_threads; }

unsigned char* shared_of(unsigned rank, std::size_t offset, std::size_t bytes) {
  block& owner = active->blocks.at(rank);
  expect(owner.running > 0, "an access to the shared memory of a block that has ended");
  expect(offset <= active->shared_bytes && bytes <= active->shared_bytes - offset,
         "an access outside shared memory");
  return reinterpret_cast<unsigned char*>(owner.shared.data()) + offset;
}

void check_global(const void* address, std::size_t bytes, std::size_t alignment) {
  expect(reinterpret_cast<std::uintptr_t>(address) % alignment == 0, "a misaligned access");
  expect(self().has_waited_for_kernel_ahead || !fake::self().last.modes.programmatic_dependency,
         "an access before the kernel ahead has ended");
  for (const std::size_t offset : {std::size_t{0}, bytes - 1}) {
    cudaPointerAttributes memory{};
    cudaPointerGetAttributes(&memory, static_cast<const char*>(address) + offset);
    expect(memory.devicePointer != nullptr, "an access outside every allocation");
  }
}

}  // namespace simulated
