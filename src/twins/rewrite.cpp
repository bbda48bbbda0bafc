#include "src/twins/rewrite.hpp"

#include <set>

#include "src/io/digits.hpp"
#include "src/remedy/renumbering.hpp"
#include "src/twins/prologue.hpp"
#include "src/twins/ptx_outline.hpp"

namespace cli::twins {
namespace {

constexpr const char* addresses_parameter = "launchfit_addresses";

/// Copies a text, with changes at some of its tokens, which must come in order.
class text_editor {
 public:
  explicit text_editor(std::string_view text) : copied_(text.begin()), end_(text.end()) {}

  void replace(std::string_view token, const std::string& with) {
    made_.append(copied_, token.begin()) += with;
    copied_ = token.end();
  }
  void insert_before(std::string_view token, const std::string& text) {
    replace(token.substr(0, 0), text);
  }
  std::string finish() { return std::move(made_.append(copied_, end_)); }

 private:
  std::string made_;
  const char* copied_;
  const char* end_;
};

std::string with_global_for_const(std::string_view word) {
  std::string changed(word);
  const std::string_view space = ".const";
  return changed.replace(changed.find(space), space.size(),
                         starts_with(word, "ld.") ? ".global.nc" : ".global");
}

/// The tokens of the parameter list that follows the name, from its `(` to its `)`. Empty if it has
/// none.
std::vector<std::string_view> parameter_list_of(const declaration& function) {
  const std::vector<std::string_view> tokens = tokens_of(
      function.head.substr(static_cast<std::size_t>(function.name.end() - function.head.begin())));
  const auto close = std::find(tokens.begin(), tokens.end(), ")");
  if (close == tokens.end() || tokens[0] != "(") return {};
  return {tokens.begin(), close + 1};
}

std::uint32_t size_in(std::string_view digits_only) {
  const std::optional<std::int64_t> size = parse_digits(std::string(digits_only), 1 << 16);
  if (!size || *size == 0) throw std::runtime_error("its PTX has a parameter that cannot be read");
  return static_cast<std::uint32_t>(*size);
}

/// As in `.param .align 8 .b8 name[24]`. After .ptr, an alignment is that of what is pointed to.
void lay_out_parameters(const declaration& kernel, protocol::twin_code& twin) {
  const std::vector<std::string_view> tokens = parameter_list_of(kernel);
  std::uint32_t bytes = 0;
  std::uint32_t alignment = 0;
  bool is_pointer = false;
  for (std::size_t at = 1; at < tokens.size() && tokens.size() > 2; ++at) {
    const std::string token(tokens[at]);
    is_pointer = is_pointer || holds(token, ".ptr");
    if (matches_any(token, {".[bsuf]@(8|16|32|64|128)?(.*)"})) {
      bytes = size_in(token.substr(2, token.find('.', 1) - 2)) / 8;
      alignment = std::max(alignment, bytes);
    } else if (token == ".align" && !is_pointer) {
      alignment = size_in(tokens.at(at + 1));
    } else if (token == "[") {
      bytes *= size_in(tokens.at(at + 1));
    } else if (token == "," || token == ")") {
      if (bytes == 0) throw std::runtime_error("its PTX has a parameter of an unknown type");
      twin.parameter_offsets.push_back(
          launchfit::detail::round_up(twin.parameter_bytes, alignment));
      twin.parameter_bytes = twin.parameter_offsets.back() + std::exchange(bytes, 0);
      alignment = 0;
      is_pointer = false;
    }
  }
}

class rewriter {
 public:
  rewriter(std::string_view excerpt, const twin_spec& spec)
      : module_(excerpt), spec_(spec), excerpt_(excerpt) {
    for (const auto& [special, ours] : renumbered_registers(spec.renumbering))
      stand_ins_[special] = {ours, ".b32"};
    for (const declaration& each : module_.declarations) {
      if (each.kind == declaration::function) functions_.insert(each.name);
      if (!is_shared_with_original(each)) continue;
      stand_ins_[std::string(each.name)] = {address_register(twin_.variables.size()), ".b64"};
      twin_.variables.emplace_back(each.name);
    }
    note_what_functions_need();
  }

  protocol::twin_code write() {
    std::string& text = twin_.ptx;
    text = excerpt_.substr(
        0, static_cast<std::size_t>(module_.declarations.at(0).head.begin() - excerpt_.begin()));
    std::string definitions;
    for (const declaration& each : module_.declarations) {
      if (each.kind == declaration::kernel) {
        lay_out_parameters(each, twin_);
        definitions += kernel_head(each) + "{\n" + prologue() + body_of(each).substr(1) + '\n';
      } else if (each.kind == declaration::function) {
        const std::string head = head_with(each, passed_declarations_);
        text += head + ";\n";
        definitions += head + body_of(each) + '\n';
      } else if (!is_shared_with_original(each)) {
        text += (each.has(".const") ? with_global_for_const(each.head) : std::string(each.head));
        text.append(each.rest) += ";\n";
      }
    }
    text += definitions;
    return std::move(twin_);
  }

 private:
  struct stand_in {
    std::string name;
    const char* type;
  };

  static std::string address_register(std::size_t index) {
    return "%launchfit_address_" + std::to_string(index);
  }

  void note_what_functions_need() {
    std::set<std::string_view> seen;
    for (const declaration& each : module_.declarations) {
      if (each.kind != declaration::function) continue;
      for (const std::string_view token : tokens_of(each.rest)) {
        const auto found = stand_ins_.find(token);
        if (found == stand_ins_.end() || !seen.insert(token).second) continue;
        const char* const separator = seen.size() > 1 ? ", " : "";
        passed_ += separator + found->second.name;
        passed_declarations_ +=
            separator + (".reg " + (found->second.type + (' ' + found->second.name)));
      }
    }
  }

  static std::string head_with(const declaration& function, const std::string& more_parameters) {
    text_editor head(function.head);
    const std::vector<std::string_view> list = parameter_list_of(function);
    if (list.empty()) {
      head.replace(function.name, std::string(function.name) + '(' + more_parameters + ')');
    } else if (!more_parameters.empty()) {
      head.insert_before(list.back(), (list.size() > 2 ? ", " : "") + more_parameters);
    }
    return head.finish();
  }

  std::string kernel_head(const declaration& kernel) const {
    const auto bytes = [](const char* name, std::size_t size) {
      return std::string(".param .align 8 .b8 ") + name + '[' + std::to_string(size) + ']';
    };
    std::string more = bytes(launch_parameter, sizeof(twin_argument));
    if (!twin_.variables.empty())
      more += ", " + bytes(addresses_parameter, twin_.variables.size() * sizeof(std::uint64_t));
    std::string head = head_with(kernel, more);
    if (spec_.max_threads == 0) return head;

    text_editor bounded(head);
    bool is_old_bound = false;
    for (const std::string_view token : tokens_of(head)) {
      if (token[0] == '.')
        is_old_bound = matches_any(std::string(token), {".@(maxntid|maxnreg|m??nctapersm)"});
      if (is_old_bound) bounded.replace(token, "");
    }
    return bounded.finish() + "\n.maxntid " + std::to_string(spec_.max_threads) +
           ", 1, 1\n.maxnreg " + std::to_string(spec_.max_registers) + '\n';
  }

  std::string prologue() const {
    std::string code = prologue_for(spec_.renumbering);
    for (std::size_t i = 0; i < twin_.variables.size(); ++i) {
      code += "  .reg .b64 " + address_register(i) + ";\n  ld.param.u64 " + address_register(i) +
              ", [" + addresses_parameter + '+' + std::to_string(i * sizeof(std::uint64_t)) +
              "];\n";
    }
    return code;
  }

  std::string body_of(const declaration& function) const {
    text_editor body(function.rest);
    const std::vector<std::string_view> tokens = tokens_of(function.rest);
    std::size_t callee = 0;  // Until the end of a call that is passed more.
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      const std::string_view token = tokens[at];
      const std::size_t called = callee_after(tokens, at);
      if (called != 0 && !passed_.empty() && functions_.count(tokens[called]) != 0) callee = called;
      if (callee != 0 && at > callee && (token == ")" || token == ";")) {
        body.insert_before(token, token == ";"            ? ", (" + passed_ + ')'
                                  : tokens[at - 1] == "(" ? passed_
                                                          : ", " + passed_);
        callee = 0;
      } else if (const auto found = stand_ins_.find(token); found != stand_ins_.end()) {
        body.replace(token, found->second.name);
      } else if (is_ptx_word(token) && holds(token, ".const")) {
        body.replace(token, with_global_for_const(token));
      }
    }
    return body.finish();
  }

  ptx_outline module_;
  twin_spec spec_;
  std::string_view excerpt_;
  protocol::twin_code twin_;
  std::map<std::string, stand_in, std::less<>>
      stand_ins_;  ///< For special registers and variables.
  std::set<std::string_view> functions_;
  std::string passed_;  ///< Those that some function reads, as arguments and as parameters.
  std::string passed_declarations_;
};

}  // namespace

protocol::twin_code twin_of(std::string_view excerpt, const twin_spec& spec) {
  return rewriter(excerpt, spec).write();
}

}  // namespace cli::twins
