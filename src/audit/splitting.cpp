#include "src/audit/splitting.hpp"

#include "src/audit/nvidia_libraries.hpp"
#include "src/audit/verdict.hpp"

namespace cli {
namespace {

namespace lf = launchfit;

/// For each device, unless --split asks for all. Each may take a second.
constexpr std::size_t most_kernels = 50;

/// The GPU whose code stands for this one's: itself, unless it loads none of the kernel's.
int gpu_with_code(int sm, const kernel_code& code) {
  if (may_load(sm, code)) return sm;
  const std::vector<kernel_build> builds = builds_for(sm, code);
  return builds.empty() ? code.ptx.begin()->sm : builds[0].target.sm;
}

bool needs_smaller_block(const finding& item) {
  return item.result < outcome::unknown && item.max_block > 0 && !item.is_known &&
         !is_nvidia_library(item.file);
}

void offer_splitting(const lf::device_limits& gpu, bool from_trace, lf::axes along, finding& item) {
  if (!needs_smaller_block(item) || item.dynamic_shared_bytes > 0 || !item.split_along.empty())
    return;
  const lf::work same_threads =
      lf::split(from_trace || item.in_source ? item.grid : 1, item.block, along);
  if (!lf::try_plan(modelled(gpu), item.resources, same_threads).ok()) return;
  if (!item.in_source) {
    item.fix = "Start the program with `launchfit run --`, or launch this kernel with lf::split.";
  } else if (item.carries_over.allows(0)) {
    item.fix = "Launch it with lf::split. `launchfit migrate` writes that in place of <<<>>>.";
  } else {
    item.fix =
        "This build of it can be split, by `launchfit run` or lf::split. `launchfit migrate` "
        "writes no split: it " +
        item.carries_over.why_not[0] + ".";
  }
}

/// Those whose code is at hand, as a log's is not.
std::vector<finding*> to_examine(device_findings& gpu, const inventory& code, bool takes_all) {
  const auto has_code = [&](const std::string& symbol) {
    return !code.kernels.at(symbol).modules.empty();
  };
  std::vector<finding*> chosen;
  for (finding& item : gpu.findings) {
    const std::vector<std::string>& symbols = item.code_symbols;
    if (symbols.empty() || !std::all_of(symbols.begin(), symbols.end(), has_code)) continue;
    if (!takes_all && !needs_smaller_block(item)) continue;
    if (!takes_all && chosen.size() == most_kernels) {
      gpu.notes.push_back(
          lf::detail::text({"Only the worst ", most_kernels,
                            " were examined for splitting; --split examines all."}));
      break;
    }
    chosen.push_back(&item);
  }
  return chosen;
}

}  // namespace

void check_written_splits(split_judge& judge, const inventory& code, device_findings& gpu) {
  std::vector<finding*> items;
  std::set<std::string> symbols;
  for (finding& item : gpu.findings) {
    if (item.split_along.empty() || item.result == outcome::fails) continue;
    items.push_back(&item);
    symbols.insert(item.code_symbols.begin(), item.code_symbols.end());
  }
  const split_verdicts verdicts = judge.of_kernels(code, symbols, {});
  for (finding* item : items) {
    const split_verdict verdict = verdict_on_all(item->code_symbols, verdicts);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (verdict.allows(axis) || !item->split_along.has(static_cast<int>(axis))) continue;
      const bool is_wrong = verdict.is_examined() && !verdict.is_beyond_analysis(axis);
      item->result = is_wrong ? outcome::fails : std::min(item->result, outcome::unknown);
      item->cause = lf::detail::text(
          {is_wrong ? "lf::split may change its result" : "its lf::split cannot be checked",
           ", since it ", verdict.why_not[axis], "."});
      item->fix = is_wrong ? "Use lf::exact, or lf::blocks if it is right at any block size."
                  : verdict.is_examined() ? "Check it with lf::verify, and put it in a --baseline."
                                          : "";
    }
  }
  if (!items.empty()) sort_worst_first(gpu);
}

void judge_splitting(split_judge& judge, bool takes_all, const inventory& code,
                     audit_report& report) {
  std::set<std::string> obstacles;
  for (device_findings& gpu : report.devices) {
    const std::vector<finding*> items = to_examine(gpu, code, takes_all);
    // A site is built for every GPU, so it gets the answer that `migrate` acts on.
    std::map<int, std::set<std::string>> by_gpu;
    for (const finding* item : items) {
      for (const std::string& symbol : item->code_symbols) {
        const int sm = gpu_with_code(gpu.device.limits.sm, code.kernels.at(symbol));
        by_gpu[item->in_source ? 0 : sm].insert(symbol);
      }
    }
    split_verdicts verdicts;
    for (const auto& [sm, symbols] : by_gpu) {
      for (const auto& [symbol, verdict] : judge.of_kernels(code, symbols, {sm}))
        verdicts[symbol].narrow_to(verdict);
    }
    for (finding* item : items) {
      const split_verdict verdict = verdict_on_all(item->code_symbols, verdicts);
      if (!verdict.is_examined()) {
        obstacles.insert(verdict.obstacle);
        continue;
      }
      item->splitting = verdict;
      offer_splitting(gpu.device.limits, report.from_trace, verdict.axes(), *item);
    }
  }
  for (const std::string& cause : obstacles)
    report.notes.push_back("Cannot tell whether some kernels can be split: " + cause + ".");
}

}  // namespace cli
