#include "src/migrate/rewrite.hpp"

namespace cli::migrate {
namespace {

using sites::node;

constexpr const char* alias = "namespace lf = launchfit;";

std::vector<const node*> tokens_of(const node& list) {
  return list.children_if([](const node& each) { return !each.is("comment"); });
}

/// A header must not force the alias on others, and the name may be taken.
bool may_use_alias(const sites::site& at) {
  const sites::source_file& file = *at.file;
  if (holds(file.text(), alias)) return true;
  const auto takes_the_name = [](const sites::source_file* other) {
    return !holds(other->text(), alias) &&
           std::any_of(other->root().begin(), other->root().end(),
                       [](const node& each) { return each.text() == "lf"; });
  };
  const std::vector<const sites::source_file*>& seen = at.placements[0].scope->in_unit().files();
  return fs::path(file.path()).extension() == ".cu" &&
         std::none_of(seen.begin(), seen.end(), takes_the_name);
}

std::string axes_argument(launchfit::axes along, const std::string& prefix) {
  std::vector<std::string> names;
  for (int axis = 0; axis < 3; ++axis) {
    if (along.has(axis)) names.push_back(prefix + "axis::" + "xyz"[axis]);
  }
  if (names.size() > 1) return ", {" + comma_separated(names, false) + "}";
  return along.has(0) ? "" : comma_separated(names, true);
}

/// What is outside any function or namespace, up to and with what holds the first launch. An #if
/// that holds every launch, such as an include guard, is looked into.
std::vector<const node*> items_leading_to(const node& holder, const node& first, const node& last) {
  std::vector<const node*> items = holder.children_if([&](const node& each) {
    return each.is_named && each.is_field("") && each.from <= first.from;
  });
  const node& final = *items.back();
  if (sites::is_conditional(final) && final.holds(last) && final.child("alternative") == nullptr) {
    items.pop_back();
    for (const node* each : items_leading_to(final, first, last)) items.push_back(each);
  }
  return items;
}

/// After the last include, or else before the first code and the comment that leads up to it.
std::size_t place_for_include(const std::vector<const node*>& items, const std::string& text) {
  const auto include = std::find_if(items.rbegin(), items.rend(),
                                    [](const node* each) { return each->is("preproc_include"); });
  if (include != items.rend()) return text.find('\n', (*include)->to - 1) + 1;
  const node& code = **std::find_if(items.begin(), items.end() - 1, [](const node* each) {
    return !sites::is_define(*each) && !each->is("preproc_call");
  });
  std::size_t start = code.from;
  for (const node* above = &code - 1; above->is("comment"); --above) {
    const std::string gap = text.substr(above->to, start - above->to);
    const bool starts_line = above->from <= 3 || text[above->from - 1] == '\n';
    if (!starts_line || std::count(gap.begin(), gap.end(), '\n') > 1) break;
    start = above->from;
  }
  return start;
}

}  // namespace

file_rewrite::file_rewrite(const sites::site& first)
    : file_(first.file), prefix_(may_use_alias(first) ? "lf::" : "launchfit::") {}

void file_rewrite::add(const sites::site& at, const new_launch& launch) {
  calls_.push_back(at.call);
  uses_adapter_ = uses_adapter_ || launch.failure == on_failure::raises_in_aten;
  insert(at.call->from, prefix_ + (launch.failure == on_failure::stays_pending ? "enqueue("
                                   : launch.failure == on_failure::throws      ? "launch("
                                                                               : "aten::launch("));
  for (const edit& each : edits_to_name(at.kernel(), launch.call)) edits_.push_back(each);
  insert(at.kernel().to, ",");
  rewrite_chevrons(*at.chevrons, launch);
  rewrite_arguments(*at.call->child("arguments"), launch);
}

void file_rewrite::rewrite_chevrons(const node& chevrons, const new_launch& launch) {
  const std::string& text = file_->text();
  const std::vector<const node*> tokens =
      tokens_of(chevrons);  // <<< grid , block , bytes , stream >>>
  const bool is_split = !launch.split_along.empty();
  const bool follows_space = std::isspace(static_cast<unsigned char>(text[chevrons.from - 1])) != 0;
  replace(*tokens[0], (follows_space ? "" : " ") + prefix_ + (is_split ? "split(" : "exact("));
  insert(tokens[3]->to, (is_split ? axes_argument(launch.split_along, prefix_) : "") + ')');

  if (tokens.size() > 5) {
    const node& bytes = *tokens[5];
    const std::string_view gap =
        std::string_view(text).substr(tokens[4]->to, bytes.from - tokens[4]->to);
    const bool is_plain_gap = gap.find_first_not_of(" \t") == std::string_view::npos;
    const bool is_blank_gap = gap.find_first_not_of(" \t\r\n") == std::string_view::npos;
    if (bytes.text() == "0" && is_blank_gap) {
      edits_.push_back({tokens[4]->from, bytes.to, ""});
    } else {
      edits_.push_back({tokens[4]->from, is_plain_gap ? bytes.from : tokens[4]->to, ""});
      insert(bytes.from, ".shared(");
      insert(bytes.to, ")");
    }
  }
  const std::size_t before_close = text.find_last_not_of(" \t", tokens.back()->from - 1) + 1;
  const bool is_on_same_line = before_close == tokens[tokens.size() - 2]->to;
  edits_.push_back({is_on_same_line ? before_close : tokens.back()->from, chevrons.to,
                    tokens.size() > 7 ? "" : ", nullptr"});
}

void file_rewrite::rewrite_arguments(const node& list, const new_launch& launch) {
  const std::string& text = file_->text();
  const std::vector<const node*> given = list.children();
  const bool has_space = std::isspace(static_cast<unsigned char>(text[list.from + 1])) != 0;
  edits_.push_back({text.find_last_not_of(" \t", list.from - 1) + 1 == edits_.back().to
                        ? edits_.back().to
                        : list.from,
                    list.from + std::size_t{1},
                    given.empty() ? ""
                    : has_space   ? ","
                                  : ", "});
  for (const auto& [index, type] : launch.call.argument_casts) {
    insert(given[index]->from, "static_cast<" + type + ">(");
    insert(given[index]->to, ")");
  }
  insert(given.empty() ? list.to - 1 : given.back()->to,
         comma_separated(launch.call.default_arguments, true));
}

edit file_rewrite::include() const {
  const std::string& text = file_->text();
  const std::vector<const node*> items =
      items_leading_to(file_->root(), *calls_[0], *calls_.back());
  const auto any_item = [&](std::string_view words) {
    return std::any_of(items.begin(), items.end(), [&](const node* each) {
      return each->text() == words ||
             (each->is("preproc_include") && each->text_of("path") == words);
    });
  };
  const std::string header = uses_adapter_ ? "<launchfit/torch.hpp>" : "<launchfit/launchfit.hpp>";
  const bool has_header = any_item(header) || any_item("<launchfit/torch.hpp>");
  const bool has_alias = any_item(alias);
  const std::size_t at = place_for_include(items, text);

  const std::string line_end = line_end_of(text);
  std::string lines = has_header ? "" : "#include " + header + line_end;
  if (prefix_ == "lf::" && !has_alias) lines += line_end + alias + line_end;
  const bool precedes_code = text.compare(at, line_end.size(), line_end) != 0;
  if (!lines.empty() && precedes_code) lines += line_end;
  if (!lines.empty() && at > 3 && text[at - 1] != '\n') lines.insert(0, line_end);
  return {at, at, lines};
}

std::vector<edit> file_rewrite::edits() const {
  std::vector<edit> all = edits_;
  if (const edit start = include(); !start.with.empty()) all.insert(all.begin(), start);
  return all;
}

}  // namespace cli::migrate
