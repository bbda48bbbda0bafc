#include "src/migrate/as_call.hpp"

#include "src/fit/builds.hpp"
#include "src/migrate/other_compilers.hpp"
#include "src/migrate/surroundings.hpp"
#include "src/splitting/split_judge.hpp"
#include "src/wording/causes.hpp"

namespace cli::migrate {

namespace lf = launchfit;

namespace {

/// A site between the reading of its source and the analysis of its kernels.
struct candidate {
  decision made;
  std::set<std::string> symbols;
  std::array<bool, 3> may_exceed_one{};  ///< The block, on each axis.
  split_verdict carries_over;
  bool is_too_large = false;  ///< For every GPU.
  bool has_sized_template = false;
  bool is_pointer = false;
};

class call_reader {
 public:
  call_reader(const migration_inputs& inputs, site_kernels& kernels)
      : inputs_(&inputs), kernels_(&kernels), compilers_(inputs.sources) {}

  candidate read(const sites::site& at) {
    candidate site;
    site.made.at = &at;
    try {
      if (at.placements.empty()) throw cannot_rewrite("The preprocessor drops it.");
      if (at.call == nullptr) throw cannot_rewrite("The parser cannot read the code around it.");
      site.made.kernel = sites::name_in(at.kernel()).last;
      if (!inputs_->sources.is_named(*at.file)) throw cannot_rewrite("Its file was not named.");
      for (const sites::placement& where : at.placements) read(at, where, site);
      if (site.symbols.empty() && !site.is_pointer)
        throw cannot_rewrite("The binary has no such kernel.");
      require_cuda_alone(at);
      site.made.launch.failure = failure_style_of(at, inputs_->style.throws);
      // lf::enqueue converts as <<<>>> does.
      if (site.made.launch.failure == on_failure::stays_pending)
        site.made.launch.call.argument_casts.clear();
      site.made.taken = action::exact;
    } catch (const cannot_rewrite& why) {
      site.made.why_left = why.what();
      site.symbols.clear();
    }
    return site;
  }

 private:
  void read(const sites::site& at, const sites::placement& where, candidate& site) {
    require_rewritable(at, where);
    const launched_kernel& launched = kernels_->at(at, where, where.call.at(&at.kernel()));
    const sites::named_kernel& kernel = launched.named;
    if (launched.is_pointer()) {
      site.is_pointer = true;
      return;
    }
    site.made.kernel = kernel.name.last;
    site.carries_over.narrow_to(launched.proof.carries_over);
    bool is_built = !sites::evaluator(*where.scope, where.call).may_reach(where.call);
    for (const sites::instantiation* each : launched.built) {
      sites::evaluator values(*where.scope, where.call);
      const bool matches = sites::match(kernel, *each, values);
      is_built = is_built || matches;
      // Another instantiation of a template counts too: the site's next caller may ask for it.
      if (!matches && each->template_arguments.empty()) continue;
      if (const cause stale = matches ? kernels_->staleness_of(launched, *each, where) : cause()) {
        const wording::explanation words = wording::of(stale);
        throw cannot_rewrite(words.why + ' ' + words.fix);
      }
      note_code(inputs_->code.kernels.at(each->symbol), site);
      site.symbols.insert(each->symbol);
      if (matches)
        note_block(values.value_of(where.call.at(at.chevrons->children()[1])), *each, site);
    }
    if (!is_built) throw cannot_rewrite("The binary has no such kernel.");

    const spelled_call call = spell_out(at, where, kernel, launched.built);
    if (&where != at.placements.data() && !(call == site.made.launch.call))
      throw cannot_rewrite("It would have to be spelled differently for each of its uses.");
    site.made.launch.call = call;
  }

  void note_code(const kernel_code& code, candidate& site) const {
    kernel_code examined = code;
    examined.builds.erase(
        std::remove_if(examined.builds.begin(), examined.builds.end(),
                       [](const kernel_build& build) { return build.is_from_log(); }),
        examined.builds.end());
    for (const named_device& device : inputs_->devices) {
      if (!may_load(device.limits.sm, examined))
        site.carries_over.rule_out({split_obstacle::unbuilt_device, {device.id}});
    }
    for (const kernel_build& build : code.builds) {
      if (build.resources.required_block.x != 0 && build.resources.cluster.x != 0)
        throw cannot_rewrite(
            "With this kernel <<<>>> counts clusters, and launchfit counts blocks.");
    }
  }

  static void note_block(const sites::shape& block, const sites::instantiation& kernel,
                         candidate& site) {
    for (std::size_t axis = 0; axis < 3; ++axis)
      site.may_exceed_one[axis] = site.may_exceed_one[axis] || block.axes[axis].most != 1;
    site.is_too_large =
        site.is_too_large || (!block.x().is_none() && block.x().least > 0 &&
                              block.x().least * block.axes[1].least * block.axes[2].least >
                                  lf::detail::max_threads_per_block);
    for (const std::string& argument : kernel.template_arguments) {
      const sites::range number = sites::value_of_literal(argument);
      site.has_sized_template =
          site.has_sized_template || (number.is_exact() && number.most == block.x().most);
    }
  }

  void require_cuda_alone(const sites::site& at) {
    const other_compiler other = inputs_->style.is_cuda_only ? other_compiler() : compilers_.of(at);
    if (!other.name.empty()) {
      throw cannot_rewrite("By " + other.evidence + ", " + other.name +
                           " builds it too, and cannot call launchfit. If not, give --cuda-only.");
    }
  }

  const migration_inputs* inputs_;
  site_kernels* kernels_;
  other_compilers compilers_;
};

/// In the source it is a word, such as __shared__, that stands in the way.
bool do_threads_cooperate(const split_obstacle& why) {
  return why.kind == split_obstacle::shared_memory || why.kind == split_obstacle::barrier ||
         (why.kind == split_obstacle::varying_source &&
          matches_any(why.names.at(1), {"*@(shared|barrier)*"}));
}

advice advice_for(const candidate& site) {
  if (site.is_pointer) return advice::check_each_kernel;
  if (site.is_too_large) return advice::use_legal_block;
  if (site.has_sized_template) return advice::use_variants;
  return do_threads_cooperate(site.made.why_not_split) ? advice::rework_shared_kernel
                                                       : advice::rework_indexing;
}

void conclude(candidate& site, const split_verdicts& verdicts) {
  decision& made = site.made;
  split_verdict verdict = site.is_pointer ? split_verdict::never({split_obstacle::kernel_pointer})
                                          : verdict_on_all(site.symbols, verdicts);
  if (!verdict.is_examined()) {
    made.taken = action::left;
    made.why_not_split = verdict.unexamined;
    return;
  }
  const bool is_proved_for_binary = verdict.allows(0);
  verdict.narrow_to(site.carries_over);
  made.proof = verdict;
  // An axis whose block is 1 cannot be cut, so naming it would only be noise.
  if (site.may_exceed_one == std::array<bool, 3>{}) site.may_exceed_one[0] = true;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (!site.may_exceed_one[axis]) continue;
    if (verdict.allows(axis))
      made.launch.split_along = made.launch.split_along | static_cast<lf::axis>(axis);
    if (!made.why_not_split) made.why_not_split = verdict.why_not[axis];
  }
  if (!made.launch.split_along.empty()) {
    made.taken = action::split;
    made.why_not_split = {};
  } else {
    made.next_step = is_proved_for_binary && !verdict.allows(0) ? advice::split_if_all_builds_can
                                                                : advice_for(site);
  }
}

}  // namespace

std::vector<decision> decide_as_calls(const std::vector<const sites::site*>& chosen,
                                      const migration_inputs& inputs, site_kernels& kernels) {
  call_reader reader(inputs, kernels);
  std::vector<candidate> candidates;
  std::set<std::string> symbols;
  for (const sites::site* at : chosen) {
    candidates.push_back(reader.read(*at));
    symbols.insert(candidates.back().symbols.begin(), candidates.back().symbols.end());
  }
  const split_verdicts verdicts = split_judge(inputs.tools).of_kernels(inputs.code, symbols, {});
  std::vector<decision> decisions;
  for (candidate& site : candidates) {
    if (site.made.taken == action::exact) conclude(site, verdicts);
    decisions.push_back(std::move(site.made));
  }
  return decisions;
}

}  // namespace cli::migrate
