// The one file that knows tree-sitter, and so the one that differs in a build without it.
#include <memory>
#include <stdexcept>
#include <string>

#include "src/sites/blanking.hpp"
#include "src/sites/syntax.hpp"

#ifdef LAUNCHFIT_WITH_PARSER
#include <tree_sitter/api.h>

extern "C" const TSLanguage* tree_sitter_cuda();

namespace cli::sites {
namespace {

constexpr std::size_t max_tree_depth = 1000;

node node_at(const TSTreeCursor& cursor, const source_file& file, std::int64_t shift) {
  const TSNode parsed = ts_tree_cursor_current_node(&cursor);
  const auto in_file = [&](std::uint32_t offset) {
    return static_cast<std::uint32_t>(std::max<std::int64_t>(0, offset + shift));
  };
  node made;
  made.kind = ts_node_type(parsed);
  if (const char* const field = ts_tree_cursor_current_field_name(&cursor)) made.field = field;
  made.file = &file;
  made.from = in_file(ts_node_start_byte(parsed));
  made.to = in_file(ts_node_end_byte(parsed));
  made.is_named = ts_node_is_named(parsed) && !made.is("comment");
  made.has_error = ts_node_has_error(parsed);
  return made;
}

}  // namespace

void require_parser() {}

std::vector<node> parse(std::string_view text, const source_file& file, std::int64_t shift) {
  const std::unique_ptr<TSParser, void (*)(TSParser*)> parser(ts_parser_new(), ts_parser_delete);
  if (!ts_parser_set_language(parser.get(), tree_sitter_cuda()))
    throw std::runtime_error("this tree-sitter library does not read the CUDA grammar's version");
  const std::string plain = blanked_for_parser(std::string(text));
  const std::unique_ptr<TSTree, void (*)(TSTree*)> tree(
      ts_parser_parse_string(parser.get(), nullptr, plain.data(),
                             static_cast<std::uint32_t>(text.size())),
      ts_tree_delete);

  const TSNode root = ts_tree_root_node(tree.get());
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  const std::unique_ptr<TSTreeCursor, void (*)(TSTreeCursor*)> owned(&cursor,
                                                                     ts_tree_cursor_delete);
  std::vector<node> nodes(ts_node_descendant_count(root));
  std::vector<node*> open;
  for (node* next = nodes.data();;) {
    *next = node_at(cursor, file, shift);
    next->parent = open.empty() ? nullptr : open.back();
    open.push_back(next++);
    if (open.size() > max_tree_depth)
      throw std::runtime_error("its syntax nests over " + std::to_string(max_tree_depth) + " deep");
    if (ts_tree_cursor_goto_first_child(&cursor)) continue;
    do {
      open.back()->size = static_cast<std::uint32_t>(next - open.back());
      open.pop_back();
      if (open.empty()) return nodes;
    } while (!ts_tree_cursor_goto_next_sibling(&cursor) && ts_tree_cursor_goto_parent(&cursor));
  }
}

}  // namespace cli::sites
#else
namespace cli::sites {

void require_parser() {
  throw std::runtime_error(
      "This build cannot read sources. That needs tree-sitter 0.25 or later and its CUDA grammar, "
      "tree-sitter-cuda. launchfit's scripts/test installs both if it can download them, and "
      "builds "
      "the command again.");
}

std::vector<node> parse(std::string_view, const source_file&, std::int64_t) {
  require_parser();
  return {};
}

}  // namespace cli::sites
#endif
