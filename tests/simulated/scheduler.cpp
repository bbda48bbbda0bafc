#include "tests/simulated/scheduler.hpp"

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <random>

uint3 threadIdx;
uint3 blockIdx;
uint3 gridDim;

namespace simulated {
namespace {

constexpr std::size_t stack_bytes = 65536;
constexpr unsigned most_threads = 2048;

struct thread {
  ucontext_t context{};
  const std::function<bool()>* awaited = nullptr;
  bool ended = false;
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
};

class cluster {
 public:
  cluster(const fake::launch_record& launch, unsigned first_block,
          const std::function<void()>& body)
      : kernel(body),
        block_threads(launch.block.x),
        shared_bytes(launch.shared_bytes),
        blocks(std::max(launch.modes.cluster.x, 1U)),
        threads(blocks.size() * block_threads),
        first_block_(first_block) {
    for (block& each : blocks) {
      each.shared.assign(shared_bytes / 16 + 1, {~0U, ~0U, ~0U, ~0U});
      each.running = block_threads;
    }
  }

  void run();

  const std::function<void()>& kernel;
  unsigned block_threads;
  std::size_t shared_bytes;
  std::vector<block> blocks;
  std::vector<thread> threads;
  barrier all;
  std::vector<std::function<void()>> deferred;
  ucontext_t scheduler{};
  unsigned current = 0;

 private:
  void start(unsigned index);
  bool resume(unsigned index);

  unsigned first_block_;
};

cluster* active = nullptr;

thread& self() { return active->threads[active->current]; }

void thread_main() {
  active->kernel();
  for (const async_groups& each : self().groups)
    expect(each.idle(), "a thread ended before its asynchronous work");
  self().ended = true;
  --active->blocks[own_rank()].running;
}

void cluster::start(unsigned index) {
  static auto* const stacks = new char[most_threads * stack_bytes];
  ucontext_t& context = threads[index].context;
  getcontext(&context);
  context.uc_stack.ss_sp = stacks + index * stack_bytes;
  context.uc_stack.ss_size = stack_bytes;
  context.uc_link = &scheduler;
  makecontext(&context, thread_main, 0);
}

bool cluster::resume(unsigned index) {
  const thread& next = threads[index];
  if (next.ended || (next.awaited != nullptr && !(*next.awaited)())) return false;
  current = index;
  threadIdx = {index % block_threads, 0, 0};
  blockIdx = {first_block_ + index / block_threads, 0, 0};
  swapcontext(&scheduler, &next.context);
  return true;
}

void cluster::run() {
  static std::minstd_rand random(1);
  std::vector<unsigned> order(threads.size());
  std::vector<unsigned> slowness(threads.size() / 32 + 1);
  for (unsigned i = 0; i < order.size(); ++i) start(order[i] = i);
  for (unsigned& each : slowness) each = random() % 3 == 0 ? 8 : 1;
  std::shuffle(order.begin(), order.end(), random);

  const auto running = [](const block& each) { return each.running > 0; };
  bool stalled = false;
  for (unsigned pass = 0; std::any_of(blocks.begin(), blocks.end(), running); ++pass) {
    bool progress = false;
    for (const unsigned index : order) {
      if (stalled || pass % slowness[index / 32] == 0) progress |= resume(index);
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
  gridDim = {launch.grid.x, 1, 1};
  for (unsigned first = 0; first < launch.grid.x; first += std::max(launch.modes.cluster.x, 1U)) {
    cluster next(launch, first, kernel);
    active = &next;
    next.run();
    active = nullptr;
  }
}

void wait_until(const std::function<bool()>& ready) {
  thread& waiting = self();
  waiting.awaited = &ready;
  swapcontext(&waiting.context, &active->scheduler);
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
  for (const std::size_t offset : {std::size_t{0}, bytes - 1}) {
    cudaPointerAttributes memory{};
    cudaPointerGetAttributes(&memory, static_cast<const char*>(address) + offset);
    expect(memory.devicePointer != nullptr, "an access outside every allocation");
  }
}

}  // namespace simulated
