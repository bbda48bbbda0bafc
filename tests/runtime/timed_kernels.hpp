// Fake kernels whose time depends on their shape.
#pragma once

#include <cmath>
#include <launchfit/tuning/tune.hpp>

#include "tests/runtime/harness.hpp"
#include "tests/support/temporary_file.hpp"
#include "tests/support/tuning_entries.hpp"

/// Takes `seconds` at its best, and a tenth more for each factor of two that it is away from that.
inline fake::kernel_info fastest_at(lf::dims block, double blocks = 0, double seconds = 200e-6) {
  fake::kernel_info info;
  info.resources.registers = 24;
  info.run = [=](void** /*arguments*/) {
    const fake::launch_record& launch = fake::self().last;
    const auto away = [](double a, double b) { return std::abs(std::log2(a / b)); };
    const double distance =
        away(launch.block.x, block.x) + away(launch.block.y, block.y) +
        (blocks == 0 ? 0 : away(static_cast<double>(launch.grid.count()), blocks));
    fake::self().clock_seconds += seconds * (1 + distance / 10);
  };
  return info;
}

inline lf::tuning_options into(const temporary_file& file) { return {file.path(), {}}; }

inline lf::status launch_choice(const lf::variant_choice<const void*>& choice) {
  return lf::try_launch(choice.kernel, choice.plan, nullptr);
}
