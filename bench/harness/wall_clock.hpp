#pragma once

#include <chrono>

namespace bench {

/// The host's time for `body()`, in seconds.
template <class Body>
double wall_seconds(Body body) {
  const auto start = std::chrono::steady_clock::now();
  body();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace bench
