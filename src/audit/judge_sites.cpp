#include "src/audit/judge_sites.hpp"

#include "src/audit/site_trial.hpp"
#include "src/audit/verdict.hpp"
#include "src/io/progress.hpp"

namespace cli {
namespace {

namespace lf = launchfit;
using lf::detail::text;
using role = sites::written_work::role;

constexpr std::int64_t most_threads = lf::detail::most_threads_per_block;

/// The place of the first size with that role; or their count.
std::size_t first(role wanted, const std::vector<role>& roles) {
  return static_cast<std::size_t>(std::find(roles.begin(), roles.end(), wanted) - roles.begin());
}

void leave_open(finding& item, const std::string& cause, const std::string& fix) {
  item.result = outcome::unknown;
  item.cause = cause;
  item.fix = fix;
}

finding unknown_site(std::string_view name, const std::string& cause, const std::string& fix) {
  finding item;
  item.name = name;
  item.in_source.emplace();
  leave_open(item, cause, fix);
  return item;
}

std::string what_is_missing(const sites::caveats& noticed, const char* otherwise) {
  if (noticed.undefined_name.empty()) return otherwise;
  return noticed.undefined_name + " is declared in no file that was read. Give -I or -D after --.";
}

/// Whether any block that fails here would fail on every GPU.
bool takes_any_block(const finding& item) {
  return item.build && item.resources.required_block.x == 0 &&
         item.max_block >= item.build->launch_bounds.value_or(most_threads);
}

/// What the cases of one launch came to.
struct tally {
  finding worst;
  bool some_fit = false;
  bool varies = false;
  ends open;
};

/// Says what is known only at run time, and withdraws a verdict that hangs on it.
finding concluded(const tally& cases, const sites::caveats& noticed) {
  finding item = cases.worst;
  if (!item.build) return item;
  if (fails(item)) {
    if (cases.some_fit && !noticed.open_name.empty()) {
      leave_open(item,
                 text({"whether it fits hangs on ", noticed.open_name, ", which an #if decides."}),
                 "Give the build's -D and -U after --, or its compile_commands.json.");
    } else if (cases.some_fit) {
      item.cause += " The size is chosen at run time, and smaller ones fit.";
    }
  } else if (!noticed.doubted_default.empty() &&
             (!takes_any_block(item) || item.dynamic_shared_bytes > 0)) {
    leave_open(item, noticed.doubted_default + ".",
               "Give the build's -D and -I after --, or its compile_commands.json.");
  } else if (cases.open.is_other_open) {
    leave_open(item, "a modifier of its work is known only at run time.", "");
  } else if (cases.open.is_block_open && !takes_any_block(item)) {
    leave_open(item,
               text({"its block is known only at run time, and at most ", item.max_block,
                     " threads fit."}),
               what_is_missing(noticed, "Give the largest that the program uses with --block."));
  } else if (cases.open.is_shared_open) {
    leave_open(item, "its block fits, but its shared memory is known only at run time.",
               what_is_missing(noticed, "Give the most that the program uses with --shared."));
  } else if (cases.open.is_block_open && item.cause.empty()) {
    item.cause = "its block is known only at run time, but it takes any that another GPU would.";
  }
  return item;
}

void fail(finding& item, const std::string& cause, const std::string& fix) {
  item.result = outcome::fails;
  item.cause = cause;
  item.fix = fix;
}

/// What no choice of block mends.
void check_grid(const sites::shape& grid, finding& item) {
  for (int axis = 0; axis < 3; ++axis) {
    const sites::range size = grid.axes.at(static_cast<std::size_t>(axis));
    const std::int64_t most = lf::detail::most_grid_blocks_on(axis);
    if (size.is_none() || size.least <= static_cast<double>(most)) continue;
    item.grid.on(axis) = static_cast<std::int64_t>(std::min(size.least, 1e18));
    fail(item,
         text({"its grid's ", std::string(1, "xyz"[axis]), " size is ", item.grid[axis],
               ", and may be at most ", most, "."}),
         "Put the large size on x, or let the kernel loop and use lf::strided.");
  }
}

void check_opt_in(const lf::device_limits& gpu, finding& item) {
  const std::int64_t bytes = item.dynamic_shared_bytes + item.resources.static_shared;
  if (fails(item) || item.dynamic_shared_bytes == 0 || bytes <= gpu.shared_bytes_per_block) return;
  fail(item,
       text({"it needs ", bytes, " bytes of shared memory, and no source opts in to more than ",
             gpu.shared_bytes_per_block, "."}),
       "Set cudaFuncAttributeMaxDynamicSharedMemorySize, or use lf::launch, which does.");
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
                                     sites::evaluator& values, const lf::device_limits& gpu) {
  const trial kernel(gpu, *code_, symbol, work);
  const std::size_t block = first(role::block, work.roles());
  tally cases;
  std::vector<finding> by_case;
  bool is_run_time = false;
  for (const std::vector<sites::shape>& sizes : values.cases_of(work.sizes())) {
    ends bounds = ends_of(sizes, work.roles());
    is_run_time = is_run_time || bounds.is_block_open;
    if (block_ && std::exchange(bounds.is_block_open, false)) bounds.most[block] = *block_;
    if (shared_bytes_ && std::exchange(bounds.is_shared_open, false))
      bounds.most[first(role::shared, work.roles())] = *shared_bytes_;
    by_case.push_back(kernel.at_worst(bounds));
    cases.some_fit = cases.some_fit || !fails(kernel.at(bounds.least));
    cases.varies =
        cases.varies || by_case.size() > 1 || (block < sizes.size() && !sizes[block].is_exact());
    cases.open.is_block_open = cases.open.is_block_open || bounds.is_block_open;
    cases.open.is_shared_open = cases.open.is_shared_open || bounds.is_shared_open;
    cases.open.is_other_open = cases.open.is_other_open || bounds.is_other_open;
  }
  cases.worst = worst_of(by_case);
  finding item = concluded(cases, values.noticed());
  if (!work.opts_in() && !has_opt_in_) check_opt_in(gpu, item);
  if (work.grid().syntax != nullptr) check_grid(values.value_of(work.grid()), item);
  item.in_source.emplace().block = block == work.roles().size() ? block_source::launchfit
                                   : is_run_time                ? block_source::run_time
                                   : cases.varies               ? block_source::bounded
                                                                : block_source::constant;
  if (work.is_split()) item.split_along = axes_to_cut(work, values.value_of(work.sizes()[0]));
  return item;
}

std::vector<finding> site_judge::of_launch(const sites::site& at, const sites::placement& where,
                                           const sites::written_launch& launch,
                                           const lf::device_limits& gpu) {
  const sites::named_kernel kernel = sites::kernel_named(launch.kernel, at, where);
  const std::string_view spelling = kernel.syntax.syntax->text();
  if (kernel.name.last.empty())
    return {unknown_site(spelling, "which kernel that is, is known only at run time.", "")};

  std::vector<finding> found;
  bool is_built = false;
  const std::vector<const sites::instantiation*> built = kernels_.named(kernel);
  const sites::source_proof proof = prover_.of(at, kernel, built);
  for (const sites::instantiation* each : built) {
    sites::evaluator values(*where.scope, where.call);
    if (!sites::match(kernel, *each, values)) continue;
    is_built = true;
    launched_.insert(each->symbol);
    if (!values.may_reach(where.call)) continue;
    const std::string stale = staleness_.of(*each, where.scope->in_unit(), proof.files);
    if (stale.empty() && launch.work.unreadable().empty()) {
      found.push_back(of_instantiation(each->symbol, launch.work, values, gpu));
      found.back().carries_over = proof.carries_over;
      continue;
    }
    const std::string name = named(each->symbol).name;
    found.push_back(stale.empty() ? unknown_site(name,
                                                 "its work hangs on `" + launch.work.unreadable() +
                                                     "`, which the audit cannot follow.",
                                                 "")
                                  : unknown_site(name, stale, "Build it again."));
    found.back().symbol = symbol_of(each->symbol);
  }
  if (is_built || !sites::evaluator(*where.scope, where.call).may_reach(where.call)) return found;
  return {unknown_site(
      spelling, "the binary has no such kernel.",
      "Give the binary that was built from this file, or leave it out with --exclude.")};
}

std::vector<finding> site_judge::one(const sites::site& at, const lf::device_limits& gpu) {
  std::map<std::string, finding> by_name;
  for (const sites::placement& where : at.placements) {
    if (at.call == nullptr) {
      by_name[""] = unknown_site("a launch", "the parser cannot read the code around it.", "");
      continue;
    }
    std::vector<finding> best;
    for (const sites::written_launch& launch : sites::launches_at(at, where)) {
      const std::vector<finding> variant = of_launch(at, where, launch, gpu);
      if (best.empty() || (!variant.empty() && worst_of(variant).result > worst_of(best).result))
        best = variant;
    }
    for (const finding& item : best) {
      finding& kept = by_name.try_emplace(item.symbol + item.name, item).first->second;
      // Whichever is worse, a split must hold for both.
      std::set<std::string> keys(kept.code_symbols.begin(), kept.code_symbols.end());
      keys.insert(item.code_symbols.begin(), item.code_symbols.end());
      const lf::axes along = kept.split_along | item.split_along;
      kept = worst_of({kept, item});
      kept.code_symbols.assign(keys.begin(), keys.end());
      kept.split_along = along;
    }
  }
  const sites::position place = at.where();
  std::vector<finding> found;
  for (auto& each : by_name) {
    finding& item = each.second;
    item.in_source = site_facts{place.path, place.line, place.column,
                                item.in_source.value_or(site_facts()).block};
    found.push_back(std::move(item));
  }
  return found;
}

device_findings site_judge::all_of(const std::vector<sites::site>& found,
                                   const named_device& device, const selection& wanted) {
  device_findings rest = judge_kernels(device, *code_, {lf::extents(most_threads), 0, wanted});
  device_findings all{device, rest.notes};
  progress_line progress;
  for (const sites::site& at : found) {
    progress.show("Judging " + printable(at.file->path()));
    std::vector<finding> judged = one(at, modelled(device.limits));
    if (judged.empty() && !wanted.excludes(at.file->path())) {
      all.notes.push_back(
          text({"No run gets to ", at.where().path, ":", at.where().line, ", so it is left out."}));
    }
    for (finding& item : judged) {
      if (wanted.excludes(at.file->path())) {
        ++all.excluded;
      } else if (wanted.takes(item, all)) {
        all.findings.push_back(std::move(item));
      }
    }
  }

  for (finding& item : rest.findings) {
    if (launched_.count(item.code_symbols[0]) != 0) continue;
    if (fails(item) && item.max_block > 0) {
      leave_open(item,
                 text({"no launch of it was found, and at most ", item.max_block, " threads fit."}),
                 "Give the source that launches it, or leave it out with --exclude.");
    }
    all.findings.push_back(std::move(item));
  }
  all.of_libraries = std::move(rest.of_libraries);
  sort_worst_first(all);
  return all;
}

}  // namespace cli
