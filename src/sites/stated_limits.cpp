#include "src/sites/stated_limits.hpp"

#include <launchfit/model/text.hpp>
#include <regex>

namespace cli::sites {
namespace {

constexpr std::size_t max_comment_bytes = 200;

/// The lines of the code's statement, and the comment lines just above them.
std::string_view lines_around(const node& code) {
  const std::string_view text = code.file->text();
  const node* const statement =
      code.inside({"expression_statement", "return_statement", "declaration"});
  const node& whole = statement != nullptr ? *statement : code;
  const auto line_start = [&](std::size_t at) {
    return at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
  };
  std::size_t start = line_start(whole.from);
  while (start > 0) {
    const std::size_t above = line_start(start - 1);
    if (!matches_any(trimmed(text.substr(above, start - above)), {"/[/*]*"})) break;
    start = above;
  }
  return text.substr(0, text.find('\n', whole.to)).substr(start);
}

stated_limits read_limits(std::string comment, const position& place) {
  static const std::regex limit(
      R"(^\s*(?:block\s*<=\s*([1-9]\d{0,8})(?:x([1-9]\d{0,8}))?(?:x([1-9]\d{0,8}))?|shared\s*<=\s*(\d{1,9}))\s*(?:,|\.|$))");
  stated_limits stated;
  for (std::smatch found; std::regex_search(comment, found, limit); comment = found.suffix()) {
    const auto size = [&](std::size_t group) {
      return found[group].matched ? std::stoll(found[group]) : 1;
    };
    if (found[1].matched) stated.block.emplace(size(1), size(2), size(3));
    if (found[4].matched) stated.shared_bytes = size(4);
    if (found.str().back() != ',') return stated;
  }
  throw std::runtime_error(
      launchfit::detail::text({place.path, ":", place.line,
                               ": cannot read the comment for this launch. Write `launchfit: block "
                               "<= 512, shared <= 4096`, or one of the two."}));
}

}  // namespace

stated_limits limits_stated_for(term call) {
  constexpr std::string_view heading = "launchfit:";
  for (term code = call; code.syntax != nullptr;
       code = code.in != nullptr ? code.in->use : term()) {
    const std::string_view lines = lines_around(*code.syntax);
    for (std::size_t at = 0; (at = lines.find(heading, at)) != std::string_view::npos; ++at) {
      std::string_view comment = lines.substr(at + heading.size(), max_comment_bytes);
      comment = comment.substr(0, std::min(comment.find('\n'), comment.find("*/")));
      if (matches_any(trimmed(comment), {"@(block|shared)*"}))
        return read_limits(std::string(comment), code.syntax->file->position_of(code.syntax->from));
    }
  }
  return {};
}

}  // namespace cli::sites
