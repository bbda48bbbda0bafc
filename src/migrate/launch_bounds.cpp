#include "src/migrate/launch_bounds.hpp"

#include "src/migrate/bounds_attribute.hpp"

namespace cli::migrate {
namespace {

using sites::node;

constexpr std::int64_t largest_bounds = launchfit::detail::max_threads_per_block;

/// Whether that place is where the site names its kernel. A variable in between could have other
/// uses.
bool is_named_at(const sites::named_kernel& kernel, const sites::source_file* file,
                 std::size_t offset) {
  const node& name = *kernel.syntax.syntax;
  const node* const statement = name.inside({"init_declarator", "call_expression"});
  if (statement != nullptr && statement->is("init_declarator")) return false;
  return kernel.name.last.data() == &file->text()[offset];
}

}  // namespace

bounds_writer::bounds_writer(const sites::source_tree& sources, const std::vector<judged_site>& all,
                             site_kernels& kernels)
    : sources_(&sources) {
  for (const judged_site& site : all) {
    for (const sites::placement& where : site.at->placements) {
      if (site.at->call == nullptr) break;
      for (const sites::written_launch& launch : sites::launches_at(*site.at, where)) {
        const launched_kernel& kernel = kernels.at(*site.at, where, launch.kernel);
        by_name_.emplace(kernel.named.name.last, launch_of{&site, &where, &kernel});
      }
    }
  }
}

/// False only if the site is seen to mean a namesake.
bool bounds_writer::may_launch(const launch_of& launch, const kernel_mentions& mentions) {
  const std::vector<const node*>& meant = launch.kernel->named.declarations;
  return meant.empty() || std::any_of(meant.begin(), meant.end(), [&](const node* name) {
           return std::any_of(
               mentions.declarations.begin(), mentions.declarations.end(),
               [&](const kernel_declaration& each) { return each.declarator->holds(*name); });
         });
}

void bounds_writer::size_for_sites(const kernel_mentions& mentions, bounded_kernel& bounded) const {
  const auto [first, end] = by_name_.equal_range(bounded.name);
  for (auto each = first; each != end; ++each) {
    const launch_of& launch = each->second;
    if (!may_launch(launch, mentions)) continue;
    bool is_judged = false;
    bool is_known = true;
    for (const finding& item : launch.site->findings) {
      const bool is_its_own =
          std::any_of(launch.kernel->built.begin(), launch.kernel->built.end(),
                      [&](const auto* built) { return symbol_of(built->symbol) == item.symbol; });
      if (!is_its_own && !item.symbol.empty()) continue;
      const std::optional<std::int64_t> threads = item.in_source.value_or(site_facts()).max_threads;
      is_judged = true;
      is_known = is_known && threads;
      bounded.threads = std::max(bounded.threads, std::min(threads.value_or(0), largest_bounds));
    }
    if (!is_judged || !is_known)
      bounded.why_largest = {unseen_launch::unknown_block, launch.site->at->where()};
  }
}

unseen_launch bounds_writer::launch_beyond_sites(const kernel_mentions& mentions,
                                                 const std::string& name) const {
  const auto [first, end] = by_name_.equal_range(name);
  for (const auto& use : mentions.uses) {
    if (std::none_of(first, end, [&](const auto& each) {
          return is_named_at(each.second.kernel->named, use.first, use.second);
        }))
      return {unseen_launch::other_use, use.first->position_of(use.second)};
  }
  if (!mentions.unnamed_file.empty())
    return {unseen_launch::unnamed_file, {as_shown(mentions.unnamed_file)}};
  return {mentions.has_c_linkage ? unseen_launch::c_linkage : unseen_launch::none};
}

/// As N is in `reduce<T, N><<<grid, N>>>`, if every site is like that.
std::optional<std::size_t> bounds_writer::parameter_with_block(const kernel_mentions& mentions,
                                                               const std::string& name) const {
  std::optional<std::size_t> found;
  const auto [first, end] = by_name_.equal_range(name);
  for (auto each = first; each != end; ++each) {
    if (!may_launch(each->second, mentions)) continue;
    const sites::site& at = *each->second.site->at;
    const node* const list =
        at.chevrons != nullptr ? sites::name_in(at.kernel()).template_arguments : nullptr;
    if (list == nullptr) return {};
    const std::vector<const node*> given = list->children();
    const auto block = std::find_if(given.begin(), given.end(), [&](const node* argument) {
      return argument->text() == at.chevrons->children()[1]->text();
    });
    const auto index = static_cast<std::size_t>(block - given.begin());
    if (block == given.end() || found.value_or(index) != index) return {};
    found = index;
  }
  return found;
}

bounded_kernel bounds_writer::bounds_for(const std::string& symbol) const {
  for (const auto& [name, launch] : by_name_) {
    for (const sites::instantiation* built : launch.kernel->built) {
      if (built->symbol != symbol) continue;
      const kernel_mentions mentions = mentions_of(launch.kernel->named, *built, *sources_);
      require_bounds_can_stand(mentions, launch.kernel->named, *sources_);
      bounded_kernel bounded{name};
      bounded.declarations = mentions.declarations;
      size_for_sites(mentions, bounded);

      std::optional<std::size_t> parameter = parameter_with_block(mentions, name);
      const unseen_launch unseen = launch_beyond_sites(mentions, name);
      if (unseen) bounded.why_largest = unseen;
      if (bounded.why_largest) bounded.threads = largest_bounds;
      const auto names_it = [&](const kernel_declaration& each) {
        return !template_value_in(each, parameter.value_or(0)).empty();
      };
      if (unseen ||
          !std::all_of(mentions.declarations.begin(), mentions.declarations.end(), names_it))
        parameter.reset();
      if (parameter) bounded.why_largest = {};

      for (const kernel_declaration& each : mentions.declarations) {
        bounded.written_as =
            parameter ? template_value_in(each, *parameter) : std::to_string(bounded.threads);
        const std::optional<edit> merged =
            merged_bounds(each, bounded.written_as, bounded.threads, *launch.where);
        bounded.had_bounds = bounded.had_bounds || merged;
        bounded.edits.emplace(each.whole->file,
                              merged.value_or(new_bounds(each, bounded.written_as)));
      }
      return bounded;
    }
  }
  throw cannot_rewrite("Its kernel's declaration was not found.");
}

}  // namespace cli::migrate
