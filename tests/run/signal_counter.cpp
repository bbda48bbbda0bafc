// Counts the signals that arrive until SIGRTMAX has, and for a moment after it.
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <initializer_list>

namespace {

std::atomic<int> arrived;
std::atomic<bool> is_over;

}  // namespace

int main() {
  for (const int each : {SIGINT, SIGTERM, SIGUSR1, SIGXCPU, SIGRTMIN})
    (void)std::signal(each, [](int) { ++arrived; });
  (void)std::signal(SIGRTMAX, [](int) { is_over = true; });
  std::puts("ready");
  (void)std::fflush(stdout);
  while (!is_over) usleep(1000);
  usleep(100000);
  std::printf("%d signals\n", arrived.load());
  return 0;
}
