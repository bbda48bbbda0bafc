#include "src/audit/splitting.hpp"

#include "src/fit/builds.hpp"
#include "src/fit/splitting.hpp"
#include "src/twins/ptx_source.hpp"
#include "src/wording/splitting.hpp"

namespace cli::audit {

namespace lf = launchfit;

namespace {

/// For each device, unless --split asks for all. Each may take a second.
constexpr std::size_t max_kernels = 50;

/// The GPU whose code stands for this one's: itself, unless it loads none of the kernel's.
int gpu_with_code(int sm, const kernel_code& code) {
  if (may_load(sm, code)) return sm;
  const std::vector<kernel_build> builds = builds_for(sm, code);
  return builds.empty() ? code.ptx.begin()->sm : builds[0].target.sm;
}

bool wants_remedy(const finding& item) { return may_have_remedy(item) && !item.is_in_baseline; }

/// What `run` would do. A finding that stands for several kernels gets the first twin that is
/// refused.
void find_remedy(const named_device& device, const inventory& code, const split_verdict& proof,
                 finding& item) {
  remedy_question question = question_about(device.modelled(), item, proof);
  item.mended_by = choose_remedy(question);
  if (item.mended_by->lacks != remedy::fact::twin_verdict) return;
  for (const std::string& key : item.code_symbols) {
    const kernel_code& kernel = code.kernels.at(key);
    std::vector<const code_module*> modules;
    modules.reserve(kernel.modules.size());
    for (const std::size_t index : kernel.modules) modules.push_back(&code.modules[index]);
    item.twins =
        twins::find_excerpt(modules, symbol_of(key), {gpu_with_code(device.limits.sm, kernel)})
            .verdict;
    if (item.twins.why_not) break;
  }
  question.twins = &item.twins;
  item.mended_by = choose_remedy(question);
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
    if (!takes_all && !wants_remedy(item)) continue;
    if (!takes_all && chosen.size() == max_kernels) {
      gpu.notes.push_back(lf::detail::text(
          {"Only the worst ", max_kernels, " were examined for splitting; --split examines all."}));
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
    if (item.split_along.empty() || item.fit.result == outcome::fails) continue;
    items.push_back(&item);
    symbols.insert(item.code_symbols.begin(), item.code_symbols.end());
  }
  const split_verdicts verdicts = judge.of_kernels(code, symbols, {});
  for (finding* item : items)
    check_written_split(verdict_on_all(item->code_symbols, verdicts), *item);
  if (!items.empty()) gpu.sort_worst_first();
}

void judge_splitting(split_judge& judge, bool takes_all, const inventory& code, report& found) {
  std::set<std::string> obstacles;
  for (device_findings& gpu : found.devices) {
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
        obstacles.insert(wording::why_unexamined(verdict.unexamined));
        continue;
      }
      item->splitting = verdict;
      if (wants_remedy(*item) && item->split_along.empty())
        find_remedy(gpu.device, code, verdict, *item);
    }
  }
  for (const std::string& why : obstacles)
    found.notes.push_back("Cannot tell whether some kernels can be split: " + why + ".");
}

}  // namespace cli::audit
