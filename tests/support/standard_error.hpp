#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "tests/support/catch.hpp"

template <class Body>
std::string stderr_of(Body body) {
  const auto close_file = [](std::FILE* file) { (void)std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close_file)> file(std::tmpfile(), close_file);
  REQUIRE(file != nullptr);
  const int original = dup(STDERR_FILENO);
  dup2(fileno(file.get()), STDERR_FILENO);
  body();
  dup2(original, STDERR_FILENO);
  close(original);

  std::string text(std::size_t{1} << 22U, '\0');
  const ssize_t size = pread(fileno(file.get()), &text[0], text.size(), 0);
  return text.substr(0, static_cast<std::size_t>(size));
}

inline std::ptrdiff_t lines_in(const std::string& text) {
  return std::count(text.begin(), text.end(), '\n');
}
