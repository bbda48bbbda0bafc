#include "src/splitting/jump_tables.hpp"

#include <optional>
#include <regex>

#include "src/code/bytes.hpp"

namespace cli::splitting {
namespace {

constexpr std::size_t lines_before_jump = 3;

/// The indices of the instructions that it may lead to.
std::optional<std::vector<std::size_t>> targets_of(const sass_listing::section& code,
                                                   std::size_t jump, std::string_view constants) {
  static const std::regex form(
      R"(IMNMX\.U32 (R\d+), R\d+(?:\.reuse)?, 0x(\w{1,3}), PT ;SHL (R\d+), \1(?:\.reuse)?, 0x2 ;)"
      R"(LDC (R\d+), c\[0x2\]\[\3(?:\+0x(\w{1,4}))?\] ;BRX \4 -0x(\w{1,7}) ;)");
  std::string lines;
  for (std::size_t at = jump - lines_before_jump; at <= jump; ++at)
    lines += code.instructions[at].substr(0, 80);
  std::smatch parts;
  if (!std::regex_match(lines, parts, form)) return {};
  const auto number = [&](std::size_t part) {
    return std::strtoull(parts.str(part).c_str(), nullptr, 16);
  };
  const std::uint64_t end = number(5) + 4 * (number(2) + 1);
  if (number(6) != code.addresses[jump] + 8 || end > constants.size()) return {};

  std::vector<std::size_t> targets;
  for (std::uint64_t at = number(5); at < end; at += 4) {
    // Every fourth word schedules the next three, and is not listed.
    const auto entry = read_at<std::uint32_t>(constants, at);
    const std::uint64_t address = entry % 32 == 0 ? entry + 8 : entry;
    const auto found = std::find(code.addresses.begin(), code.addresses.end(), address);
    if (found == code.addresses.end()) return {};
    targets.push_back(static_cast<std::size_t>(found - code.addresses.begin()));
  }
  return targets;
}

}  // namespace

void follow_jump_tables(sass_listing& listing, const std::string& function,
                        std::string_view constants) {
  if (listing.section_of_label.count(function) == 0) return;
  const std::size_t section = listing.section_of_label.at(function);
  sass_listing::section& code = listing.sections[section];
  std::map<std::size_t, std::vector<std::size_t>> by_jump;
  std::vector<std::size_t> entrances;
  entrances.reserve(code.labels.size());
  for (const auto& label : code.labels) entrances.push_back(label.second);
  for (std::size_t at = lines_before_jump; at < code.instructions.size(); ++at) {
    if (!starts_with(code.instructions[at], "BRX ")) continue;
    if (const auto targets = targets_of(code, at, constants)) {
      by_jump[at] = *targets;
      entrances.insert(entrances.end(), targets->begin(), targets->end());
    }
  }

  for (const auto& [jump, targets] : by_jump) {
    const auto skips_the_bound = [at = jump](std::size_t entrance) {
      return at - lines_before_jump < entrance && entrance <= at;
    };
    if (std::any_of(entrances.begin(), entrances.end(), skips_the_bound)) continue;
    std::string names;
    for (const std::size_t target : targets) {
      const std::string label = ".L_case_" + std::to_string(section) + '_' + std::to_string(target);
      code.labels[label] = target;
      listing.section_of_label[label] = section;
      names += (names.empty() ? "" : ",") + label;
    }
    std::string& line = code.instructions[jump];
    line.insert(line.size() - 1, "(*\"BRANCH_TARGETS " + names + "\"*) ");
  }
}

}  // namespace cli::splitting
