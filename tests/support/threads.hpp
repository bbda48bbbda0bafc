#pragma once

#include <atomic>
#include <thread>
#include <vector>

/// Starts `body(0)` to `body(count - 1)` together, and returns the sum of their results.
/// Catch2's assertions are not thread-safe, so a body counts its failures instead.
template <class Body>
int in_threads(int count, Body body) {
  std::atomic<int> waiting{count};
  std::atomic<int> total{0};
  std::vector<std::thread> threads;
  threads.reserve(static_cast<std::size_t>(count));
  for (int index = 0; index < count; ++index) {
    threads.emplace_back([&, index] {
      --waiting;
      while (waiting > 0) std::this_thread::yield();
      total += body(index);
    });
  }
  for (std::thread& thread : threads) thread.join();
  return total;
}
