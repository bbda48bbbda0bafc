#include "src/twins/excerpt.hpp"

#include <map>
#include <set>

#include "src/splitting/judge_code.hpp"
#include "src/twins/ptx_outline.hpp"

namespace cli::twins {
namespace {

using token_list = std::vector<std::string_view>;

twin_obstacle because_of(twin_obstacle::kind_type kind, std::string_view name) {
  return {kind, std::string(name.substr(0, 200))};
}

/// From compute_100 on, nvcc has a newer LLVM, which knows each index's range: it turns
/// `blockIdx.y & ~1` into `& 65534`, and `blockIdx.y < 70000` into true. Only that LLVM marks
/// pointers with .ptr.
bool is_from_newer_llvm(const ptx_outline& module, const declaration& kernel) {
  const std::optional<architecture> target = architecture::parse(std::string(module.target[0]));
  return !target || target->sm >= 100 || kernel.has(".ptr");
}

/// Other compilers are known by what they do: an index is cut to 16 bits, or masked to its range.
bool narrows_an_index(const token_list& tokens) {
  std::set<std::string_view> indices;
  for (std::size_t at = 0; at + 5 < tokens.size(); ++at) {
    const std::string_view source = tokens[at + 3];
    const bool is_index = indices.count(source) != 0 || starts_with(source, "%tid.") ||
                          starts_with(source, "%ntid.") || holds(source, "ctaid.y") ||
                          holds(source, "ctaid.z");
    if (!is_index) continue;
    const std::string opcode(tokens[at]);
    if (opcode == "mov.u32") indices.insert(tokens[at + 1]);
    if (matches_any(opcode, {"cvt.[su]@(8|16).[su]32", "mov.[bu]16"})) return true;
    const long mask = std::strtol(std::string(tokens[at + 5]).c_str(), nullptr, 0);
    if (opcode == "and.b32" && (mask >> 9 == 1 || mask >> 15 == 1)) return true;
  }
  return false;
}

/// Walks from the kernel to all that it names.
class survey {
 public:
  explicit survey(const ptx_outline& module) {
    for (const declaration& each : module.declarations) {
      const declaration*& known = by_name_[each.name];
      if (known == nullptr || each.kind != declaration::prototype) known = &each;
    }
  }

  const declaration* find(std::string_view name) const {
    const auto found = by_name_.find(name);
    return found != by_name_.end() ? found->second : nullptr;
  }

  void walk_from(const declaration& kernel) {
    for (reach(kernel); !waiting_.empty() && !verdict.why_not;) {
      const declaration& next = *waiting_.back();
      waiting_.pop_back();
      if (next.kind == declaration::variable) read_variable(next);
      if (next.kind != declaration::variable) read_function(next);
    }
  }

  twin_verdict verdict;
  std::set<const declaration*> reached;  ///< In the module's order.

 private:
  void reach(const declaration& named) {
    if (reached.insert(&named).second) waiting_.push_back(&named);
  }

  void refuse(twin_obstacle why) {
    if (!verdict.why_not) verdict.why_not = std::move(why);
  }

  void read_variable(const declaration& variable) {
    if (variable.has(".tex") || variable.has(".surfref") || variable.has(".samplerref"))
      refuse({twin_obstacle::texture_reference});
    if (variable.has(".shared")) verdict.why_not_spread = {split_obstacle::shared_memory};
    for (const std::string_view token : tokens_of(variable.rest)) {
      const declaration* const named = find(token);
      if (named == nullptr) continue;
      if (named->kind != declaration::variable) refuse({twin_obstacle::function_pointer});
      // The twin could not follow an address in the original's constant bank.
      if (named->has(".const") || is_compilers_constant(variable))
        refuse(because_of(twin_obstacle::unsupported, variable.name));
    }
  }

  void read_callee(std::string_view name) {
    const declaration* const callee = find(name);
    if (callee == nullptr || callee->kind == declaration::variable) {
      refuse({twin_obstacle::function_pointer});
    } else if (callee->kind != declaration::prototype ||
               matches_any(std::string(name), {"@(vprintf|__assertfail|malloc|free)"})) {
      reach(*callee);
    } else {
      const bool is_runtime = matches_any(std::string(name), {"?(__)cuda[A-Z]*"});
      refuse(because_of(is_runtime ? twin_obstacle::device_launch : twin_obstacle::missing_callee,
                        name));
    }
  }

  void read_word(std::string_view word) {
    if (const declaration* const named = find(word)) {
      if (named->kind == declaration::variable) reach(*named);
      if (named->kind == declaration::kernel) refuse({twin_obstacle::device_launch});
      if (named->kind != declaration::variable) refuse({twin_obstacle::function_pointer});
      return;
    }
    if (word[0] != '%' && !holds(word, ".")) return;
    if (holds(word, "cluster") || starts_with(word, "getctarank")) verdict.fixes_its_shape = true;
    const bool is_constant_access = starts_with(word, "ld.") || starts_with(word, "cvta.");
    const bool is_whole_vector =
        word == "%tid" || word == "%ntid" || word == "%ctaid" || word == "%nctaid";
    if (starts_with(word, ".global") || (holds(word, ".const") && !is_constant_access) ||
        is_whole_vector || starts_with(word, "setmaxnreg"))
      refuse(because_of(twin_obstacle::unsupported, word));
  }

  void read_function(const declaration& function) {
    if (function.has(".const") || function.has(".ptr.const"))
      refuse({twin_obstacle::unsupported, ".const"});
    for (const char* directive : {".reqntid", ".reqnctapercluster", ".explicitcluster"})
      verdict.fixes_its_shape = verdict.fixes_its_shape || function.has(directive);
    const token_list tokens = tokens_of(function.rest);
    verdict.assumes_legal_indices = verdict.assumes_legal_indices || narrows_an_index(tokens);
    std::size_t callee = 0;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      if (at != 0 && at == callee) {
        read_callee(tokens[at]);
      } else if (is_ptx_word(tokens[at])) {
        read_word(tokens[at]);
        callee = std::max(callee, callee_after(tokens, at));
      }
    }
  }

  std::map<std::string_view, const declaration*> by_name_;
  std::vector<const declaration*> waiting_;
};

std::string without_locations(std::string_view body) {
  std::string kept;
  ptx_lexer words(body);
  const char* copied = body.data();  // NOLINT(bugprone-suspicious-stringview-data-usage)
  for (std::string_view token = words.next(); !token.empty(); token = words.next()) {
    if (token != ".loc") continue;
    kept.append(copied, token.begin());
    copied = words.rest_of_line().end();
  }
  return kept.append(copied, body.end());
}

std::string text_of(const ptx_outline& module, const std::set<const declaration*>& kept) {
  std::string text = ".version " + std::string(module.version) + "\n.target ";
  for (const std::string_view& word : module.target)
    text.append(&word == module.target.data() ? "" : ", ").append(word);
  text += "\n.address_size 64\n";
  for (const std::string_view pragma : module.pragmas) text.append(pragma) += ";\n";
  for (const declaration* each : kept) {
    const bool has_body = each->kind == declaration::kernel || each->kind == declaration::function;
    text.append(each->head);
    if (!is_shared_with_original(*each)) text += without_locations(each->rest);
    text += has_body ? "\n" : ";\n";
  }
  return text;
}

/// What the proof of a split finds, beyond a dependence on the indices, which a twin keeps.
split_obstacle what_ties_threads(const std::string& ptx, const std::string& symbol) {
  const split_verdicts verdicts = judge_ptx(ptx, {symbol});
  for (const split_obstacle& each : verdicts.at(symbol).why_not) {
    if (each && each.kind != split_obstacle::block_dependence) return each;
  }
  return {};
}

/// $L__BB3_2 is block 2 of the file's function 3.
std::string_view without_function_number(std::string_view token, std::string& kept) {
  for (const std::string_view stem : {"$L__BB", "BB", "__local_depot"}) {
    if (!starts_with(token, stem)) continue;
    const std::size_t end =
        std::min(token.find_first_not_of("0123456789", stem.size()), token.size());
    return kept.assign(stem).append(token.substr(end));
  }
  return token;
}

}  // namespace

std::optional<excerpt> excerpt_of(std::string_view module, const std::string& symbol) {
  const ptx_outline outline(module);
  survey found(outline);
  const declaration* const kernel = found.find(symbol);
  if (kernel == nullptr || kernel->kind != declaration::kernel) return {};
  if (outline.address_size != "64")
    return excerpt{{{twin_obstacle::unsupported, ".address_size 32"}}};
  found.walk_from(*kernel);
  if (found.verdict.why_not) return excerpt{{found.verdict.why_not}};

  excerpt made{found.verdict, text_of(outline, found.reached)};
  twin_verdict& verdict = made.verdict;
  verdict.assumes_legal_indices =
      verdict.assumes_legal_indices || is_from_newer_llvm(outline, *kernel);
  if (!verdict.why_not_spread) verdict.why_not_spread = what_ties_threads(made.ptx, symbol);
  return made;
}

bool is_same_code(const excerpt& a, const excerpt& b) {
  const token_list left = tokens_of(a.ptx);
  const token_list right = tokens_of(b.ptx);
  std::array<std::string, 2> kept;
  return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                    [&](std::string_view one, std::string_view other) {
                      return without_function_number(one, kept[0]) ==
                             without_function_number(other, kept[1]);
                    });
}

}  // namespace cli::twins
