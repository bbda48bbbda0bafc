#include "src/migrate/bounds_attribute.hpp"

namespace cli::migrate {
namespace {

using sites::node;

/// A build for the CPU may define __global__ away, and would then not know the attribute.
bool is_cuda_defined_away(const sites::unit& within, const sites::source_tree& sources) {
  std::set<std::string_view> defined;
  for (const auto& each : sources.included_by(within.main_file(), within.flags()).conditions) {
    for (const node* directive : each.first->directives()) {
      if (sites::is_define(*directive)) defined.insert(directive->text_of("name"));
    }
  }
  return defined.count("__global__") != 0 && defined.count("__launch_bounds__") == 0;
}

/// Nothing unless it is a constant.
std::optional<std::int64_t> value_of(std::string_view text, const node& host,
                                     const sites::placement& where) {
  if (!where.scope->in_unit().reaches(*host.file)) return {};
  const sites::range value =
      sites::evaluator(*where.scope, {&host}).value_of({host.file->as_expression(host, text)}).x();
  return value.is_exact() ? std::optional(static_cast<std::int64_t>(value.most)) : std::nullopt;
}

}  // namespace

void require_bounds_can_stand(const kernel_mentions& mentions, const sites::named_kernel& kernel,
                              const sites::source_tree& sources) {
  const std::vector<kernel_declaration>& all = mentions.declarations;
  const auto defines = [](const kernel_declaration& each) {
    return each.whole->is("function_definition");
  };
  if (std::none_of(all.begin(), all.end(), defines))
    throw cannot_rewrite(
        "It needs launch bounds, and no file that was named is seen to define its kernel.");
  for (const node* name : kernel.declarations) {
    if (!sources.is_named(*name->file))
      throw cannot_rewrite("It needs launch bounds in " + name->file->path() +
                           ", which was not named.");
  }
  for (const kernel_declaration& each : all) {
    if (holds(each.head(), "__maxnreg__"))
      throw cannot_rewrite(
          "Its kernel has __maxnreg__, which rules out launch bounds. Lower that by hand.");
    if (!holds(each.head(), "__global__") || is_cuda_defined_away(kernel.scope->in_unit(), sources))
      throw cannot_rewrite(
          "It needs launch bounds, but its __global__ comes from a macro, so some build may not "
          "know them.");
  }
}

std::string template_value_in(const kernel_declaration& declared, std::size_t index) {
  if (declared.specialised_for != nullptr) {
    const std::vector<const node*> given = declared.specialised_for->children();
    return std::string(index < given.size() ? given[index]->text() : "");
  }
  return std::string(index < declared.template_parameters.size()
                         ? sites::name_of_parameter(*declared.template_parameters[index])
                         : "");
}

edit new_bounds(const kernel_declaration& declared, const std::string& threads) {
  const std::size_t end_of_type =
      declared.whole->from + declared.head().find_last_not_of(" \t\r\n") + 1;
  const node* const type = declared.whole->child("type");
  // A comment may follow the type.
  const std::size_t at = type != nullptr && holds(declared.head(), "//") ? type->to : end_of_type;
  return {at, at, " __launch_bounds__(" + threads + ")"};
}

std::optional<edit> merged_bounds(const kernel_declaration& declared, const std::string& threads,
                                  std::int64_t max_threads, const sites::placement& where) {
  const std::string_view head = declared.head();
  const std::size_t word = lower_case(std::string(head)).find("launch_bounds");
  if (word == std::string::npos) return {};
  const std::size_t open =
      head.find_first_not_of("_0123456789 ", word + std::string_view("launch_bounds").size());
  const std::vector<std::string_view> given = open != std::string::npos && head[open] == '('
                                                  ? sites::items_of_list(head.substr(open))
                                                  : std::vector<std::string_view>();
  if (given.empty())
    throw cannot_rewrite("Its kernel's launch bounds come from a macro. Raise them by hand.");

  const std::optional<std::int64_t> old_threads = value_of(given[0], *declared.whole, where);
  const auto offset_of = [&](const char* letter) {
    return static_cast<std::size_t>(letter - declared.whole->file->text().data());
  };
  edit change{offset_of(given[0].begin()), offset_of(given[0].end()), std::string(given[0])};
  if (given[0] == threads || old_threads.value_or(0) >= max_threads) return change;
  // Bounds that are not known may be larger already, for some instantiation.
  change.with = old_threads ? threads : std::to_string(launchfit::detail::max_threads_per_block);
  if (given.size() > 1) {
    // As many threads stay resident as before, if they can, and so each keeps its registers.
    const std::int64_t resident =
        old_threads.value_or(0) * value_of(given[1], *declared.whole, where).value_or(1);
    change.to = offset_of(given[1].end());
    change.with += ", " + std::to_string(std::max<std::int64_t>(resident / max_threads, 1));
  }
  return change;
}

}  // namespace cli::migrate
