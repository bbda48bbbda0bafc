#include "src/sites/source_file.hpp"

#include <cctype>

#include "src/sites/declarations.hpp"

namespace cli::sites {

std::string_view node::text() const {
  const std::string_view whole = file->text();
  return whole.substr(std::min<std::size_t>(from, whole.size()), to - from);
}

source_file::source_file(std::string path, std::string text)
    : path_(std::move(path)), text_(std::move(text)), nodes_(parse(text_, *this, 0)) {
  std::uint32_t end_of_body = 0;
  for (const node& each : root()) {
    if (is_define(each) || is_conditional(each) || each.is_any({"preproc_include", "preproc_call"}))
      directives_.push_back(&each);
    if (each.from < end_of_body) continue;
    if (each.is_any({"compound_statement", "parameter_list", "template_parameter_list"}))
      end_of_body = each.to;
    for (const node* name : names_declared_by(each)) globals_.emplace(name->text(), name);
  }
}

position source_file::position_of(std::size_t offset) const {
  const std::string_view before = std::string_view(text_).substr(0, offset);
  return {path_, static_cast<int>(std::count(before.begin(), before.end(), '\n')) + 1,
          static_cast<int>(offset - (before.rfind('\n') + 1)) + 1};
}

const std::vector<node>& source_file::parse_part(const node& host, std::string_view part,
                                                 std::string_view before,
                                                 std::string_view after) const {
  std::vector<node>& tree = parts_[{part.data(), part.size(), before}];
  if (!tree.empty()) return tree;
  const std::string whole = std::string(before).append(part).append(after);
  tree = parse(whole, *this, part.data() - text_.data() - static_cast<std::int64_t>(before.size()));
  // The outermost node within the part hangs from the host, so that names are found from there.
  for (node& each : tree) {
    if (each.is_any({"parenthesized_expression", "compound_statement"})) {
      each.parent = &host;
      each.kind = each.is("compound_statement") ? each.kind : "part";
      break;
    }
  }
  return tree;
}

const node* source_file::as_expression(const node& host, std::string_view part) const {
  const node& root = parse_part(host, part, "int _=(", "\n);").front();
  const node* const wrapper =
      std::find_if(root.begin(), root.end(), [](const node& each) { return each.is("part"); });
  if (root.has_error || wrapper == root.end() || wrapper->children().size() != 1) return nullptr;
  return wrapper->children()[0];
}

const node* source_file::as_statements(const node& host) const {
  const node* const function = parse_part(host, host.text(), "void _(){", "\n;}")
                                   .front()
                                   .child_of_kind("function_definition");
  return function != nullptr ? function->child("body") : nullptr;
}

const node* as_expression(const node& misread) {
  return misread.is_any({"type_descriptor", "parameter_declaration", "preproc_arg"})
             ? misread.file->as_expression(misread, misread.text())
             : &misread;
}

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

std::vector<std::size_t> places_of_word(std::string_view word, std::string_view text) {
  std::vector<std::size_t> places;
  for (std::size_t at = 0; (at = text.find(word, at)) != std::string_view::npos; ++at) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_word_character(text[at - 1])) &&
        (end == text.size() || !is_word_character(text[end])))
      places.push_back(at);
  }
  return places;
}

std::vector<std::string_view> items_of_list(std::string_view text, bool has_angles) {
  std::vector<std::string_view> items;
  std::size_t start = 1;
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\\') ++at;
    if (c == '"') in_string = !in_string;
    if (in_string) continue;
    if (c == '(' || (has_angles && c == '<')) ++depth;
    if (c == ')' || (has_angles && c == '>')) --depth;
    if (depth > 1 || (depth == 1 && c != ',')) continue;
    std::string_view item = text.substr(start, at - start);
    item.remove_prefix(std::min(item.find_first_not_of(" \t\r\n"), item.size()));
    item.remove_suffix(item.size() - (item.find_last_not_of(" \t\r\n") + 1));
    if (!item.empty() || c == ',' || !items.empty()) items.push_back(item);
    start = at + 1;
    if (depth <= 0) break;
  }
  return items;
}

}  // namespace cli::sites
