// Threads of control that take turns on one system thread.
#pragma once

#include <cstddef>

namespace simulated {

constexpr std::size_t max_fibres = 32768;

/// Runs fibre `index` until it yields. It starts in `body`, and starts there again if that returns.
void resume_fibre(std::size_t index, void (*body)());

void yield_fibre();

}  // namespace simulated
