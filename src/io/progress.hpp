// A status line for long reads.
#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <string>

namespace cli {

/// It shows only on a terminal, and only once the work has taken a moment. It leaves no trace.
class progress_line {
 public:
  progress_line() = default;
  ~progress_line() {
    if (shown_) (void)std::fputs("\r\033[K", stderr);
  }
  progress_line(const progress_line&) = delete;
  progress_line& operator=(const progress_line&) = delete;

  void show(const std::string& status) {
    if (!on_terminal_ || clock::now() - last_ < std::chrono::milliseconds(200)) return;
    (void)std::fprintf(stderr, "\r\033[K%.79s", status.c_str());
    last_ = clock::now();
    shown_ = true;
  }

 private:
  using clock = std::chrono::steady_clock;

  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  bool shown_ = false;
  clock::time_point last_ = clock::now();
};

}  // namespace cli
