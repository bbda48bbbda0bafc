// What the readers of traces share: they find single launches, and this groups them.
#pragma once

#include <algorithm>
#include <functional>
#include <launchfit/model/device_limits.hpp>
#include <map>
#include <stdexcept>
#include <tuple>

#include "src/io/text_stream.hpp"
#include "src/traces/trace.hpp"

namespace cli {

/// Numbers are -1 until they are seen.
struct recorded_launch {
  std::string name;
  std::string library;
  std::string site;
  std::int64_t count = 1;
  std::int64_t device = -1;    ///< Any number that tells the trace's GPUs apart.
  std::int64_t cause_id = -1;  ///< Of the operator that made it.
  std::int64_t registers = -1;
  std::int64_t shared_bytes = -1;
  std::vector<std::int64_t> grid;
  std::vector<std::int64_t> block;
};

class launch_list {
 public:
  struct group {
    traced_launch launches;
    std::int64_t device = -1;
    std::int64_t cause_id = -1;
  };

  void add(const recorded_launch& launch) {
    check(launch);
    const std::vector<std::int64_t>& block = launch.block;
    group& same = groups_[{launch.name, launch.site, launch.device, block[0], block[1], block[2]}];
    traced_launch& all = same.launches;
    if (all.count == 0) {
      count_kept(launch.name + launch.library + launch.site);
      all.library = launch.library;
      all.site = launch.site;
      all.block = {block[0], block[1], block[2]};
      same.device = launch.device;
      same.cause_id = launch.cause_id;
    }
    all.count = launchfit::detail::saturating_add(all.count, launch.count);
    all.grid = {std::max(all.grid.x, launch.grid[0]), std::max(all.grid.y, launch.grid[1]),
                std::max(all.grid.z, launch.grid[2])};
    all.shared_bytes = std::max(all.shared_bytes, launch.shared_bytes);
    all.registers = std::max(all.registers, static_cast<int>(launch.registers));
  }

  /// Bounds memory, whatever the file holds.
  void count_kept(const std::string& name) {
    kept_bytes_ += name.size() + 512;
    if (kept_bytes_ > std::size_t{32} << 20U) {
      throw std::runtime_error(
          "its distinct kernels and blocks take more than 32 MiB; record fewer steps");
    }
  }

  /// `complete` fills in what the trace says elsewhere of a group's GPU and operator.
  std::vector<traced_launch> finish(const std::function<void(group&)>& complete) {
    std::vector<traced_launch> all;
    for (auto& [key, each] : groups_) {
      each.launches.name = std::get<0>(key);
      complete(each);
      all.push_back(std::move(each.launches));
    }
    return all;
  }

 private:
  static void check(const recorded_launch& launch) {
    const auto require = [&](bool valid, const char* field) {
      if (!valid) {
        throw std::runtime_error("kernel " + launch.name.substr(0, 200) + " has no valid \"" +
                                 field + "\"");
      }
    };
    const auto is_shape = [](const std::vector<std::int64_t>& axes) {
      return axes.size() == 3 && std::all_of(axes.begin(), axes.end(), [](std::int64_t size) {
               return size > 0 && size <= INT32_MAX;
             });
    };
    require(!launch.name.empty(), "name");
    require(launch.count > 0, "launches");
    require(is_shape(launch.grid), "grid");
    require(is_shape(launch.block), "block");
    require(
        launch.registers >= 0 && launch.registers <= launchfit::detail::max_registers_per_thread,
        "registers per thread");
    require(launch.shared_bytes >= 0 && launch.shared_bytes <= INT32_MAX, "shared memory");
  }

  std::map<
      std::tuple<std::string, std::string, std::int64_t, std::int64_t, std::int64_t, std::int64_t>,
      group>
      groups_;
  std::size_t kept_bytes_ = 0;
};

/// `token_bytes` grows as text arrives, and is set to 0 at the end of each value.
std::vector<traced_launch> read_profiler_trace(text_stream& text, std::size_t& token_bytes);

std::vector<traced_launch> read_nsight_csv(text_stream& text);

}  // namespace cli
