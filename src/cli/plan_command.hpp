// launchfit plan
#pragma once

#include <iosfwd>
#include <launchfit/model/dims.hpp>
#include <optional>
#include <string>

namespace cli {

struct plan_options {
  std::string device;
  int registers = 0;
  std::optional<launchfit::extents> block;
  std::int64_t shared_bytes = 0;
  std::int64_t static_shared_bytes = 0;
  int launch_bounds = 1024;
  std::int64_t items = std::int64_t{1} << 20;
  bool strided = false;
  bool wide_index = false;
  bool json = false;
};

int run_plan(const plan_options& options, std::ostream& out);

}  // namespace cli
