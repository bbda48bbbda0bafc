#include "src/splitting/verdict_cache.hpp"

namespace cli {

const split_verdicts& verdict_cache::find(const std::string& key) {
  const auto [known, is_new] = by_key_.try_emplace(key);
  const std::optional<json> kernels = is_new ? on_disk_.find(key) : std::nullopt;
  if (!kernels) return known->second;
  for (const json& kernel : *kernels) {
    split_verdict& verdict = known->second[kernel.at(0).get<std::string>()];
    for (std::size_t axis = 0; axis < 3; ++axis) {
      kernel.at(1).at(axis).at(0).get_to(verdict.why_not[axis].kind);
      kernel.at(1).at(axis).at(1).get_to(verdict.why_not[axis].names);
    }
    kernel.at(2).get_to(verdict.launch_bounds);
    kernel.at(3).get_to(verdict.allows_x_if_flat);
    kernel.at(4).get_to(verdict.ignores_warps);
  }
  return known->second;
}

void verdict_cache::add(const std::string& key, const split_verdicts& more) {
  find(key);
  by_key_[key].insert(more.begin(), more.end());
  // An object that keeps its order takes quadratic time to fill.
  json kernels = json::array();
  for (const auto& [symbol, verdict] : by_key_[key]) {
    json by_axis = json::array();
    for (const split_obstacle& each : verdict.why_not)
      by_axis.push_back(json::array({each.kind, each.names}));
    kernels.push_back(json::array(
        {symbol, by_axis, verdict.launch_bounds, verdict.allows_x_if_flat, verdict.ignores_warps}));
  }
  on_disk_.store(key, kernels);
}

}  // namespace cli
