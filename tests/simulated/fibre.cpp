// swapcontext makes a system call, which would be most of the tests' time. So a context only gives
// a fibre its stack, and jumps do the rest. A fortified longjmp would refuse to change stacks.
#undef _FORTIFY_SOURCE

#include "tests/simulated/fibre.hpp"

#include <ucontext.h>

#include <csetjmp>
#include <vector>

namespace simulated {
namespace {

constexpr std::size_t stack_bytes = 65536;

struct fibre {
  std::jmp_buf place{};
  bool has_started = false;
};

std::jmp_buf resumer;
fibre* running = nullptr;

void repeat(void (*body)()) {
  for (;;) body();
}

[[noreturn]] void start(std::size_t index, void (*body)()) {
  static auto* const stacks = new char[max_fibres * stack_bytes];
  static void (*to_run)() = nullptr;
  static ucontext_t context;
  to_run = body;
  getcontext(&context);
  context.uc_stack.ss_sp = stacks + index * stack_bytes;
  context.uc_stack.ss_size = stack_bytes;
  makecontext(&context, [] { repeat(to_run); }, 0);
  setcontext(&context);
  __builtin_unreachable();
}

}  // namespace

// NOLINTBEGIN(modernize-avoid-setjmp-longjmp): nothing is unwound; each stack stays as it is.
void resume_fibre(std::size_t index, void (*body)()) {
  static std::vector<fibre> fibres(max_fibres);
  running = &fibres.at(index);
  if (_setjmp(resumer) != 0) return;
  if (running->has_started) _longjmp(running->place, 1);
  running->has_started = true;
  start(index, body);
}

void yield_fibre() {
  if (_setjmp(running->place) == 0) _longjmp(resumer, 1);
}
// NOLINTEND(modernize-avoid-setjmp-longjmp)

}  // namespace simulated
