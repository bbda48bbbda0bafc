#include "src/fit/finding.hpp"

#include <functional>
#include <launchfit/planner/kernel_name.hpp>
#include <tuple>

namespace cli {

void finding::judge(const launchfit::device_limits& gpu, const launchfit::kernel_resources& figures,
                    const launchfit::work& work, bool are_figures_final) {
  resources = figures;
  max_block = largest_block(gpu, figures, launch.shared_bytes);
  fit = judge_fit(gpu, figures, work.shared(launch.shared_bytes), are_figures_final);
  if (fit.fits()) launch.block = fit.block;
}

finding finding_named(const std::string& key) {
  finding item;
  item.symbol = symbol_of(key);
  item.name = launchfit::detail::demangle(item.symbol);
  return item;
}

bool is_worse(const finding& a, const finding& b) {
  const auto rank = [](const finding& item) {
    return std::make_tuple(item.fit.result, item.max_block,
                           item.build ? -item.build->resources.registers : 0, std::cref(item.name),
                           -item.launch.block.x, -item.launch.block.y);
  };
  return rank(a) < rank(b);
}

finding worst_of(const std::vector<finding>& findings) {
  return *std::min_element(findings.begin(), findings.end(), is_worse);
}

}  // namespace cli
