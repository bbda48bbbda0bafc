// The names in a PTX function. Braces open a scope, in which inline assembly reuses names freely.
#pragma once

#include "src/io/digits.hpp"
#include "src/io/strings.hpp"
#include "src/splitting/program.hpp"
#include "src/splitting/ptx_syntax.hpp"

namespace cli::splitting {

/// An integer type such as s32. For any other, `bits` is 0.
struct ptx_integer {
  int bits = 0;
  bool is_signed = false;

  explicit ptx_integer(const std::string& name) {
    if (!matches_any(name, {"[sub]@(8|16|32|64)"})) return;
    bits = std::stoi(name.substr(1));
    is_signed = name[0] == 's';
  }

  expression of(const expression& a) const {
    return is_signed ? as_signed(a, bits) : low_bits(a, bits);
  }
};

class ptx_scopes {
 public:
  struct register_name {
    std::string name;  ///< Unique in the module.
    int bits;
  };

  /// A label may be used before it stands, so all are noted first.
  ptx_scopes(std::string function, const std::vector<tokens>& statements)
      : function_(std::move(function)) {
    for (std::size_t i = 0; i < statements.size(); ++i) {
      enter_or_leave(statements[i], i);
      if (statements[i].back() == ":") labels_.insert(in_scope(open_.back(), statements[i][0]));
    }
  }

  /// Returns whether the statement was a brace.
  bool enter_or_leave(const tokens& statement, std::size_t index) {
    if (statement[0] == "{") open_.push_back(index);
    if (statement[0] == "}") open_.pop_back();
    return statement[0] == "{" || statement[0] == "}";
  }

  /// .reg .b32 %r<20>, sum
  void declare(const tokens& statement) {
    std::string type;
    for (std::size_t i = 0; i < statement.size(); ++i) {
      if (statement[i][0] == '.') {
        type += statement[i];
      } else if (is_ptx_word(statement[i]) && statement[i - 1] != "<") {
        const bool is_family = i + 2 < statement.size() && statement[i + 1] == "<";
        const std::string name = in_scope(open_.back(), statement[i]);
        if (is_family)
          family_sizes_[name] = parse_digits(std::string(statement[i + 2]), INT32_MAX).value_or(0);
        bits_[is_family ? name + '<' : name] = bits_of(type);
      }
    }
  }

  std::optional<register_name> find_register(std::string_view name) const {
    const std::size_t stem = name.find_last_not_of(digits) + 1;
    const auto number = parse_digits(std::string(name.substr(stem)), INT32_MAX);
    for (auto scope = open_.rbegin(); scope != open_.rend(); ++scope) {
      const std::string whole = in_scope(*scope, name);
      const std::string family = in_scope(*scope, name.substr(0, stem));
      if (bits_.count(whole) != 0) return register_name{whole, bits_.at(whole)};
      if (number && family_sizes_.count(family) != 0 && *number < family_sizes_.at(family))
        return register_name{family + std::to_string(*number), bits_.at(family + '<')};
    }
    return {};
  }

  std::string find_label(std::string_view name) const {
    for (auto scope = open_.rbegin(); scope != open_.rend(); ++scope) {
      if (labels_.count(in_scope(*scope, name)) != 0) return in_scope(*scope, name);
    }
    throw not_splittable(split_obstacle::indirect_jump);
  }

 private:
  std::string in_scope(std::size_t scope, std::string_view name) const {
    return function_ + ' ' + std::to_string(scope) + ' ' + std::string(name);
  }

  static int bits_of(const std::string& type) {
    if (type == ".reg.pred") return 1;
    if (type == ".reg.f16x2" || type == ".reg.bf16x2") return 32;
    if (!matches_any(type, {".reg.@([subf]|bf)@(8|16|32|64)"})) throw unknown_instruction(type);
    return std::stoi(type.substr(type.find_first_of(digits)));
  }

  std::string function_;
  std::vector<std::size_t> open_;  ///< A scope goes by the index of its brace.
  std::set<std::string> labels_;
  std::map<std::string, int> bits_;
  std::map<std::string, std::int64_t> family_sizes_;
};

}  // namespace cli::splitting
