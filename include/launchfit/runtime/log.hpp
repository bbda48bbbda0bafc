// LAUNCHFIT_LOG: prints each distinct plan once.
#pragma once

#include <atomic>
#include <cstdio>
#include <launchfit/planner/explain.hpp>
#include <launchfit/runtime/append_only_table.hpp>
#include <launchfit/runtime/config.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

/// Keeps memory, and the log, bounded when sizes change on every call.
constexpr int max_logged_plans = 10000;

struct plan_key {
  plan_owner owner;
  dims grid;
  dims block;
  std::size_t shared_bytes;
  launch_modes modes;

  std::uint64_t hash() const {
    return reinterpret_cast<std::uintptr_t>(owner.kernel) +
           static_cast<std::uint64_t>(grid.count()) + (shared_bytes << 16U);
  }
  bool operator==(const plan_key& other) const {
    return owner == other.owner && grid == other.grid && block == other.block &&
           shared_bytes == other.shared_bytes && modes.cluster == other.modes.cluster &&
           modes.cooperative == other.modes.cooperative &&
           modes.programmatic_dependency == other.modes.programmatic_dependency;
  }
};

struct logged_plan {
  plan_key key;
  logged_plan* next = nullptr;
  std::atomic<bool> is_printed{false};
};

LAUNCHFIT_COLD inline void log_plan(const launch_plan& plan) {
  static append_only_table<logged_plan, 10> seen;
  static std::atomic<int> count{0};

  const plan_key key{plan.owner, plan.grid, plan.block, plan.shared_bytes, plan.modes};
  if (plan.empty() || count.load() >= max_logged_plans || seen.find(key) != nullptr) return;
  if (seen.insert(new logged_plan{key})->is_printed.exchange(true)) return;

  std::string line =
      text({"launchfit: ", summarise(plan), " ", plan.kernel.registers, " registers, occupancy ",
            occupancy_percent(plan), "%, limited by ", limiting_resources(plan), ".\n"});
  if (++count == max_logged_plans) {
    append(line, {"launchfit: ", max_logged_plans, " plans were logged; later ones are not.\n"});
  }
  (void)std::fputs(line.c_str(), stderr);
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
