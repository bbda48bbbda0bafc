#include "src/splitting/split_judge.hpp"

#include <launchfit/model/text.hpp>

#include "src/code/containers.hpp"
#include "src/io/progress.hpp"
#include "src/splitting/judge_code.hpp"

namespace cli {
namespace {

using launchfit::detail::text;

void mark_unreadable(split_verdicts& found, const std::set<std::string>& symbols,
                     const std::string& error) {
  for (const std::string& symbol : symbols)
    found[symbol].narrow_to(split_verdict::unreadable(error));
}

}  // namespace

split_verdicts split_judge::judge_piece(const code_piece& piece,
                                        const std::set<std::string>& symbols) {
  // Most pieces of a library are passed over here, with little of them read.
  const std::string_view names = unpacker_.names_in(piece);
  if (std::none_of(symbols.begin(), symbols.end(),
                   [&](const std::string& symbol) { return holds(names, symbol); }))
    return {};

  const std::string key = key_of(piece.stored) + ' ' + name_of(piece);
  const split_verdicts& known = cache_.find(key);
  split_verdicts found;
  std::set<std::string> others;
  for (const std::string& symbol : symbols) {
    if (known.count(symbol) != 0) found.insert(*known.find(symbol));
    if (known.count(symbol) == 0) others.insert(symbol);
  }
  if (others.empty()) return found;

  const std::string_view code = unpacker_.code_of(piece);
  split_verdicts judged = piece.kind == piece_kind::ptx
                              ? judge_ptx(code, others)
                              : judge_cubin(elf_file(code), piece.target, others, nvdisasm_);
  found.insert(judged.begin(), judged.end());
  for (auto each = judged.begin(); each != judged.end();)
    each = each->second.is_examined() ? std::next(each) : judged.erase(each);
  if (!judged.empty()) cache_.add(key, judged);
  return found;
}

/// Those of `symbols` that the module's readable pieces name. Nothing if none can be read.
std::optional<std::set<std::string>> split_judge::named_in(const code_module& module,
                                                           const std::set<std::string>& symbols) {
  std::optional<std::set<std::string>> named;
  for (const code_piece& piece : module.pieces) {
    try {
      const std::string_view names = unpacker_.names_in(piece);
      if (!named) named.emplace();
      for (const std::string& symbol : symbols) {
        if (holds(names, symbol)) named->insert(symbol);
      }
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): another may be readable.
    }
    module.release(piece);
  }
  return named;
}

void split_judge::judge_module(const code_module& module, const std::set<std::string>& symbols,
                               const loader& gpu, split_verdicts& found) {
  for (const code_piece* piece : pieces_that_may_run(module, gpu)) {
    try {
      for (const auto& [symbol, verdict] : judge_piece(*piece, symbols))
        found[symbol].narrow_to(verdict);
    } catch (const unknown_piece& problem) {
      // A driver may load it, so unless its kernels are known, any of them may be the one.
      mark_unreadable(found, named_in(module, symbols).value_or(symbols), problem.what());
    } catch (const std::runtime_error& problem) {
      mark_unreadable(found, named_in(module, symbols).value_or(std::set<std::string>()),
                      problem.what());
    }
    module.release(*piece);
  }
}

split_verdicts split_judge::of_kernels(const inventory& code, const std::set<std::string>& keys,
                                       const loader& gpu) {
  std::map<std::size_t, std::map<std::string, std::string>> by_module;  // From symbols to keys.
  for (const std::string& key : keys) {
    for (const std::size_t module : code.kernels.at(key).modules)
      by_module[module][symbol_of(key)] = key;
  }
  split_verdicts found;
  progress_line progress;
  for (const auto& [module, wanted] : by_module) {
    progress.show(text({"Analysing kernel ", found.size() + 1, " of ", keys.size()}));
    std::set<std::string> symbols;
    for (const auto& each : wanted) symbols.insert(each.first);
    split_verdicts here;
    judge_module(code.modules[module], symbols, gpu, here);
    for (const auto& [symbol, verdict] : here) {
      if (wanted.count(symbol) != 0) found[wanted.at(symbol)].narrow_to(verdict);
    }
  }
  for (const std::string& key : keys) {
    const bool is_logged = code.kernels.at(key).modules.empty();
    found.try_emplace(key, split_verdict::never({is_logged ? split_obstacle::only_logged
                                                           : split_obstacle::no_loadable_code}));
  }
  return found;
}

split_verdict split_judge::search(const std::vector<code_module>& modules,
                                  const std::string& symbol, const loader& gpu) {
  split_verdicts found;
  for (const code_module& module : modules) judge_module(module, {symbol}, gpu, found);
  return found.empty() ? split_verdict::never({split_obstacle::no_loadable_code})
                       : found.begin()->second;
}

split_verdict split_judge::of_image(std::string_view image, const std::string& symbol,
                                    const loader& gpu) try {
  return search(modules_of_image(image), symbol, gpu);
} catch (const std::runtime_error& problem) {
  return split_verdict::unreadable(problem.what());
}

split_verdict split_judge::of_file(const std::string& path, const std::string& symbol,
                                   const loader& gpu) try {
  // The pieces' own verdicts are kept too. This entry spares the search for them.
  const auto file = std::make_shared<const mapped_file>(path);
  const std::string key = key_of(*file) + ' ' + gpu.as_key();
  if (cache_.find(key).count(symbol) != 0) return cache_.find(key).at(symbol);
  split_verdict verdict = search(modules_in(file), symbol, gpu);
  if (verdict.is_examined()) cache_.add(key, {{symbol, verdict}});
  return verdict;
} catch (const std::runtime_error& problem) {
  return split_verdict::unreadable(path + ": " + problem.what());
}

}  // namespace cli
