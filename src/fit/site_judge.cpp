#include "src/fit/site_judge.hpp"

#include "src/fit/site_trial.hpp"

namespace cli {

namespace lf = launchfit;

namespace {

using role = sites::written_work::role;

/// The place of the first size with that role; or their count.
std::size_t first(role wanted, const std::vector<role>& roles) {
  return static_cast<std::size_t>(std::find(roles.begin(), roles.end(), wanted) - roles.begin());
}

finding unknown_site(std::string_view name, cause why) {
  finding item;
  item.name = name;
  item.in_source.emplace();
  item.fit.why = std::move(why);
  return item;
}

/// Whether any block that fails here would fail on every GPU.
bool takes_any_block(const finding& item) {
  return item.build && item.resources.required_block.x == 0 &&
         item.max_block >= item.build->launch_bounds.value_or(lf::detail::max_threads_per_block);
}

/// What the cases of one launch came to.
struct tally {
  finding worst;
  bool some_fit = false;
  bool varies = false;
  size_range open;
};

/// What keeps a verdict of "fits" from holding for every run and build.
cause doubt_about(const tally& cases, const sites::caveats& noticed) {
  const finding& item = cases.worst;
  if (noticed.doubt && (!takes_any_block(item) || item.launch.shared_bytes > 0))
    return {cause::doubted_default, {noticed.doubt->macro, noticed.doubt->missing_header}};
  if (cases.open.is_other_open) return {cause::run_time_modifier};
  if (cases.open.is_block_open && !takes_any_block(item))
    return {cause::run_time_block, {noticed.undefined_name}, 0, item.max_block};
  if (cases.open.is_shared_open) return {cause::run_time_shared, {noticed.undefined_name}};
  return {};
}

/// Says what is known only at run time, and withdraws a verdict that hangs on it.
finding concluded(const tally& cases, const sites::caveats& noticed) {
  finding item = cases.worst;
  if (!item.build) return item;
  if (item.fit.fails()) {
    item.fit.why.do_smaller_sizes_fit = cases.some_fit;
    if (cases.some_fit && !noticed.open_name.empty())
      item.overrule(outcome::unknown, {cause::open_condition, {noticed.open_name}});
  } else if (const cause doubt = doubt_about(cases, noticed)) {
    item.overrule(outcome::unknown, doubt);
  } else if (cases.open.is_block_open && !item.fit.why) {
    item.fit.why = {cause::any_block_fits};
  }
  return item;
}

/// What no choice of block mends.
void check_grid(const sites::shape& grid, finding& item) {
  for (int axis = 0; axis < 3; ++axis) {
    const sites::range size = grid.axes.at(static_cast<std::size_t>(axis));
    const std::int64_t limit = lf::detail::max_grid_blocks_on(axis);
    if (size.is_none() || size.least <= static_cast<double>(limit)) continue;
    const auto blocks = static_cast<std::int64_t>(std::min(size.least, 1e18));
    item.launch.grid.on(axis) = blocks;
    item.overrule(outcome::fails, {cause::grid_axis, {std::string(1, "xyz"[axis])}, blocks, limit});
  }
}

void check_opt_in(const lf::device_limits& gpu, finding& item) {
  const std::int64_t bytes = item.launch.shared_bytes + item.resources.static_shared;
  if (!item.in_source || item.launch.shared_bytes == 0 || bytes <= gpu.shared_bytes_per_block)
    return;
  item.in_source->lacks_opt_in = true;
  if (!item.fit.fails())
    item.overrule(outcome::fails, {cause::missing_opt_in, {}, bytes, gpu.shared_bytes_per_block});
}

/// Of two uses of one site.
site_facts together(site_facts one, const site_facts& other) {
  one.max_threads = one.max_threads && other.max_threads
                        ? std::max(one.max_threads, other.max_threads)
                        : std::nullopt;
  one.lacks_opt_in = one.lacks_opt_in || other.lacks_opt_in;
  return one;
}

/// Launch bounds that take away registers are paid for in memory.
void note_spills(const lf::device_limits& gpu, finding& item) {
  if (item.fit.result != outcome::fits || item.fit.why || !item.build || !item.build->launch_bounds)
    return;
  const int bytes = item.build->spill_bytes.value_or(item.build->stack_bytes.value_or(0));
  const int room =
      registers_under_bounds(gpu, lf::detail::max_registers_per_thread, *item.build->launch_bounds);
  if (bytes > 0 && item.resources.registers >= room)
    item.fit.why = {
        item.build->spill_bytes ? cause::spills : cause::spills_in_stack, {}, bytes, room};
}

/// The axes on which the block may be larger than 1, among those that the site lets be cut.
lf::axes axes_to_cut(const sites::written_work& work, const sites::shape& block) {
  lf::axes along;
  for (int axis = 0; axis < 3 && work.is_split(); ++axis) {
    if (work.split_axes().has(axis) && block.axes.at(static_cast<std::size_t>(axis)).most != 1)
      along = along | static_cast<lf::axis>(axis);
  }
  return along;
}

}  // namespace

finding site_judge::of_instantiation(const std::string& symbol, const sites::written_work& work,
                                     sites::evaluator& values, const sites::stated_limits& stated,
                                     const lf::device_limits& gpu) {
  const site_trial kernel(gpu, *code_, symbol, work);
  const std::size_t block = first(role::block, work.roles());
  tally cases;
  std::vector<finding> by_case;
  bool is_run_time = false;
  std::int64_t max_threads = 0;
  const std::optional<lf::extents> largest_block = stated.block ? stated.block : block_;
  const std::optional<std::int64_t> most_shared =
      stated.shared_bytes ? stated.shared_bytes : shared_bytes_;
  for (const std::vector<sites::shape>& sizes : values.cases_of(work.sizes())) {
    size_range bounds = size_range_of(sizes, work.roles());
    is_run_time = is_run_time || bounds.is_block_open;
    if (largest_block && std::exchange(bounds.is_block_open, false))
      bounds.most[block] = *largest_block;
    if (block < sizes.size())
      max_threads = std::max(max_threads, launch_shape{1, bounds.most[block]}.threads());
    if (most_shared && std::exchange(bounds.is_shared_open, false))
      bounds.most[first(role::shared, work.roles())] = *most_shared;
    by_case.push_back(kernel.at_worst(bounds));
    cases.some_fit = cases.some_fit || !kernel.at(bounds.least).fit.fails();
    cases.varies =
        cases.varies || by_case.size() > 1 || (block < sizes.size() && !sizes[block].is_exact());
    cases.open.is_block_open = cases.open.is_block_open || bounds.is_block_open;
    cases.open.is_shared_open = cases.open.is_shared_open || bounds.is_shared_open;
    cases.open.is_other_open = cases.open.is_other_open || bounds.is_other_open;
  }
  cases.worst = worst_of(by_case);
  finding item = concluded(cases, values.noticed());
  note_spills(gpu, item);
  if (work.grid().syntax != nullptr) check_grid(values.value_of(work.grid()), item);
  item.in_source.emplace();
  if (max_threads > 0 && !cases.open.is_block_open && !values.noticed().may_differ_by_build)
    item.in_source->max_threads = max_threads;
  item.in_source->block = block == work.roles().size() ? block_source::launchfit
                          : is_run_time                ? block_source::run_time
                          : cases.varies               ? block_source::bounded
                                                       : block_source::constant;
  if (work.is_split()) item.split_along = axes_to_cut(work, values.value_of(work.sizes()[0]));
  return item;
}

/// An opt-in for a pointer, or for a wrapper's parameter, may be for any kernel.
bool site_judge::is_opted_in(std::string_view kernel) const {
  const std::set<std::string>& names = sources_->opted_in();
  return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
    return name == kernel || !kernels_.is_kernel(name);
  });
}

std::vector<finding> site_judge::of_launch(const sites::site& at, const sites::placement& where,
                                           const sites::written_launch& launch,
                                           const lf::device_limits& gpu) {
  const launched_kernel& kernel = kernels_.at(at, where, launch.kernel);
  const std::string_view spelling = kernel.named.syntax.syntax->text();
  if (kernel.is_pointer()) return {unknown_site(spelling, {cause::run_time_kernel})};

  std::vector<finding> found;
  bool is_built = false;
  for (const sites::instantiation* each : kernel.built) {
    sites::evaluator values(*where.scope, where.call);
    if (!sites::match(kernel.named, *each, values)) continue;
    is_built = true;
    launched_.insert(each->symbol);
    if (!values.may_reach(where.call)) continue;
    cause doubt = kernels_.staleness_of(kernel, *each, where);
    if (!doubt && !launch.work.unreadable().empty())
      doubt = {cause::unreadable_work, {launch.work.unreadable()}};
    if (doubt) {
      found.push_back(unknown_site(finding_named(each->symbol).name, doubt));
      found.back().symbol = symbol_of(each->symbol);
    } else {
      found.push_back(of_instantiation(each->symbol, launch.work, values,
                                       sites::limits_stated_for(where.call), gpu));
      if (!launch.work.opts_in() && !is_opted_in(kernel.named.name.last))
        check_opt_in(gpu, found.back());
      found.back().carries_over = kernel.proof.carries_over;
    }
  }
  if (is_built || !sites::evaluator(*where.scope, where.call).may_reach(where.call)) return found;
  return {unknown_site(spelling, {cause::unbuilt_kernel})};
}

std::vector<finding> site_judge::judge(const sites::site& at, const lf::device_limits& gpu) {
  std::map<std::string, finding> by_name;
  for (const sites::placement& where : at.placements) {
    if (at.call == nullptr) {
      by_name[""] = unknown_site("a launch", {cause::unparsed_site});
      continue;
    }
    std::vector<finding> best;
    for (const sites::written_launch& launch : sites::launches_at(at, where)) {
      const std::vector<finding> variant = of_launch(at, where, launch, gpu);
      if (best.empty() ||
          (!variant.empty() && worst_of(variant).fit.result > worst_of(best).fit.result))
        best = variant;
    }
    for (const finding& item : best) {
      finding& kept = by_name.try_emplace(item.symbol + item.name, item).first->second;
      // Whichever is worse, a split must hold for both.
      std::set<std::string> keys(kept.code_symbols.begin(), kept.code_symbols.end());
      keys.insert(item.code_symbols.begin(), item.code_symbols.end());
      const lf::axes along = kept.split_along | item.split_along;
      const site_facts facts =
          together(kept.in_source.value_or(site_facts()), item.in_source.value_or(site_facts()));
      kept = worst_of({kept, item});
      kept.in_source = site_facts{
          "", 0, 0, kept.in_source.value_or(facts).block, facts.max_threads, facts.lacks_opt_in};
      kept.code_symbols.assign(keys.begin(), keys.end());
      kept.split_along = along;
    }
  }
  const sites::position place = at.where();
  std::vector<finding> found;
  for (auto& each : by_name) {
    finding& item = each.second;
    site_facts facts = item.in_source.value_or(site_facts());
    std::tie(facts.file, facts.line, facts.column) = std::tie(place.path, place.line, place.column);
    item.in_source = facts;
    found.push_back(std::move(item));
  }
  return found;
}

}  // namespace cli
