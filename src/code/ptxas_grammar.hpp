// The grammar of the single lines that `ptxas -v` and `nvlink -v` print.
#pragma once

#include <launchfit/model/kernel_resources.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "src/devices/architecture.hpp"
#include "src/io/digits.hpp"

namespace cli {

/// Takes pieces off the front of a line. A failed attempt takes nothing.
struct scanner {
  std::string_view rest;

  bool take(std::string_view words) {
    if (rest.substr(0, words.size()) != words) return false;
    rest.remove_prefix(words.size());
    return true;
  }

  bool take_number(int& number, std::string_view unit) {
    scanner after = *this;
    const std::optional<std::int64_t> parsed = parse_digits(after.take_any_of(digits), INT32_MAX);
    if (!parsed || !after.take(unit)) return false;
    number = static_cast<int>(*parsed);
    *this = after;
    return true;
  }

  std::string take_any_of(std::string_view characters) {
    const std::string_view taken = rest.substr(0, rest.find_first_not_of(characters));
    rest.remove_prefix(taken.size());
    return std::string(taken);
  }

  std::string take_name() {
    return take_any_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$.");
  }

  /// A symbol, or a name that c++filt has demangled. Empty if other text was spliced into it.
  std::string take_quoted_name() {
    scanner after = *this;
    if (!after.take("'")) return {};
    const std::string_view quoted = after.rest.substr(0, after.rest.find('\''));
    const bool is_symbol = scanner{quoted}.take_name() == quoted;
    const bool is_demangled =
        !quoted.empty() && quoted.back() == ')' && quoted.find(" info") == std::string_view::npos;
    if (!(is_symbol || is_demangled) || !after.take(quoted) || !after.take("'")) return {};
    *this = after;
    return std::string(quoted);
  }
};

struct named_kernel {
  std::string symbol;
  architecture target;
};

/// "'scale' for 'sm_62'"
inline std::optional<named_kernel> parse_entry(scanner line) {
  line.take_any_of(" ");
  const std::string symbol = line.take_quoted_name();
  if (symbol.empty()) return {};
  line.take_any_of(" ");
  if (!line.take("for")) return {};
  line.take_any_of(" ");
  if (!line.take("'")) return {};
  const std::optional<architecture> target = architecture::parse(line.take_name());
  if (!target || !line.take("'")) return {};
  return named_kernel{symbol, *target};
}

/// "128 registers, used 1 barriers, 400 bytes smem". Nothing if other text was spliced into it.
inline std::optional<launchfit::kernel_resources> parse_usage(scanner line) {
  launchfit::kernel_resources used;
  if (!line.take_number(used.registers, " register")) return {};
  line.take("s");
  while (line.take(", ")) {
    int number = 0;
    line.take("used ");
    if (line.take_number(number, " bytes smem")) {
      used.static_shared = number;
    } else if (line.take_number(number, " bytes cumulative stack size") ||
               line.take_number(number, " stack")) {
      used.stack_bytes = number;
    } else if (line.take_number(number, " bytes cmem[")) {
      line.take_any_of("0123456789]");
    } else {
      // Some other figure. One whose unit is cut short might have been the shared memory.
      if (!line.take_number(number, " ")) return {};
      line.take("bytes");
      line.take_any_of(" ");
      if (line.take_any_of("abcdefghijklmnopqrstuvwxyz ").size() < 4) return {};
    }
  }
  line.take_any_of(" \t");
  const bool ends =
      line.rest.empty() ||
      line.rest.find("proj]") != std::string_view::npos;  // MSBuild appends its project.
  if (!ends || !launchfit::validate(used).ok()) return {};
  return used;
}

}  // namespace cli
