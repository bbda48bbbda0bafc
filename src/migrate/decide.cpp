#include "src/migrate/decide.hpp"

#include "src/analysis/split_judge.hpp"
#include "src/audit/judge_sites.hpp"
#include "src/audit/verdict.hpp"

namespace cli::migrate {
namespace {

namespace lf = launchfit;
using sites::node;

/// A site between the reading of its source and the analysis of its kernels.
struct candidate {
  decision made;
  std::set<std::string> symbols;
  std::array<bool, 3> may_exceed_one{};  ///< The block, on each axis.
  split_verdict carries_over;
  bool is_too_large = false;  ///< For every GPU.
  bool has_sized_template = false;
  bool is_pointer = false;
  bool is_estimate = false;
  std::map<std::string, std::vector<finding>> failures;  ///< By device.
};

bool is_in_device_code(const node& call) {
  for (const node* holder = call.parent; holder != nullptr; holder = holder->parent) {
    const node* const body = holder->is_any({"function_definition", "lambda_expression"})
                                 ? holder->child("body")
                                 : nullptr;
    const std::string_view head =
        holder->text().substr(0, body != nullptr ? body->from - holder->from : 0);
    if (holds(head, "__global__") || holds(head, "__device__")) return true;
  }
  return false;
}

/// Its callers expect no exception: it promises none, is called from C, or returns CUDA's code.
bool is_in_code_without_throws(const node& call) {
  const node* const function = sites::function_around(call);
  if (function == nullptr || function->child("body") == nullptr) return false;
  const std::string_view head =
      function->text().substr(0, function->child("body")->from - function->from);
  const node* const linkage = function->inside({"linkage_specification"});
  const node* const declarator = function->child("declarator");
  return (holds(head, "noexcept") && !holds(head, "noexcept(false)")) || holds(head, "throw()") ||
         (declarator != nullptr && holds(declarator->text_of("declarator"), "~")) ||
         holds(function->text_of("type"), "cudaError") ||
         (linkage != nullptr && linkage->text_of("value") == "\"C\"");
}

on_failure failure_style_of(const sites::site& at) {
  bool may_throw = true;
  bool has_aten = true;
  for (const sites::placement& where : at.placements) {
    may_throw = may_throw && where.scope->in_unit().flags().has_exceptions;
    has_aten = has_aten && where.scope->in_unit().uses_aten();
    sites::term code = where.call;
    while (code.in != nullptr && code.in->is_macro()) code = code.in->use;
    may_throw = may_throw && !is_in_code_without_throws(*code.syntax);
  }
  return !may_throw ? on_failure::stays_pending
         : has_aten ? on_failure::raises_in_aten
                    : on_failure::throws;
}

void require_rewritable(const sites::site& at, const sites::placement& where) {
  for (sites::term code = where.call;; code = code.in->use) {
    if (is_in_device_code(*code.syntax))
      throw cannot_rewrite("It is in device code, and launchfit launches from the host.");
    if (code.in == nullptr || !code.in->is_macro()) break;
  }
  for (const node* part : at.chevrons->children()) {
    if (where.scope->may_be_several(where.call.at(part)))
      throw cannot_rewrite("A macro hides which is the grid, the block or the stream.");
  }
  const sites::unit& unit = where.scope->in_unit();
  for (const node* include = unit.include_of(*at.file); include != nullptr;
       include = unit.include_of(*include->file)) {
    if (include->inside({"declaration_list", "compound_statement", "field_declaration_list"}) !=
        nullptr)
      throw cannot_rewrite(
          "Its file is included between braces, where launchfit's header cannot go.");
  }
}

class decider {
 public:
  decider(const sites::source_tree& sources, const inventory& code,
          const std::vector<named_device>& devices)
      : sources_(&sources),
        code_(&code),
        devices_(&devices),
        kernels_(code),
        staleness_(code),
        prover_(sources),
        judge_(code, sources, {}, {}) {}

  candidate read(const sites::site& at) {
    candidate site;
    site.made.at = &at;
    try {
      if (at.placements.empty()) throw cannot_rewrite("The preprocessor drops it.");
      if (at.call == nullptr) throw cannot_rewrite("The parser cannot read the code around it.");
      site.made.kernel = sites::name_in(at.kernel()).last;
      if (!sources_->is_named(*at.file)) throw cannot_rewrite("Its file was not named.");
      for (const sites::placement& where : at.placements) read(at, where, site);
      if (site.symbols.empty() && !site.is_pointer)
        throw cannot_rewrite("The binary has no such kernel.");
      site.made.launch.failure = failure_style_of(at);
      site.made.taken = action::exact;
    } catch (const cannot_rewrite& why) {
      site.made.cause = why.what();
      site.symbols.clear();
    }
    if (!devices_->empty() && !may_fail(at, site)) {
      site.made = {&at, site.made.kernel, action::unneeded};
      if (site.is_estimate) site.made.cause = "It is only estimated to fit.";
      site.symbols.clear();
    }
    return site;
  }

 private:
  void read(const sites::site& at, const sites::placement& where, candidate& site) {
    require_rewritable(at, where);
    const sites::named_kernel kernel = sites::kernel_named(where.call.at(&at.kernel()), at, where);
    if (kernel.name.last.empty()) {
      site.is_pointer = true;
      return;
    }
    site.made.kernel = kernel.name.last;
    const std::vector<const sites::instantiation*> built = kernels_.named(kernel);
    const sites::source_proof proof = prover_.of(at, kernel, built);
    site.carries_over.narrow_to(proof.carries_over);
    bool is_built = !sites::evaluator(*where.scope, where.call).may_reach(where.call);
    for (const sites::instantiation* each : built) {
      sites::evaluator values(*where.scope, where.call);
      const bool matches = sites::match(kernel, *each, values);
      is_built = is_built || matches;
      // Another instantiation of a template counts too: the site's next caller may ask for it.
      if (!matches && each->template_arguments.empty()) continue;
      const std::string stale =
          matches ? staleness_.of(*each, where.scope->in_unit(), proof.files) : "";
      if (!stale.empty()) throw cannot_rewrite(stale + " Build it again.");
      note_code(code_->kernels.at(each->symbol), site);
      site.symbols.insert(each->symbol);
      if (matches)
        note_block(values.value_of(where.call.at(at.chevrons->children()[1])), *each, site);
    }
    if (!is_built) throw cannot_rewrite("The binary has no such kernel.");

    const spelled_call call = spell_out(at, where, kernel, built);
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
    for (const named_device& device : *devices_) {
      if (!may_load(device.limits.sm, examined))
        site.carries_over.narrow_to(
            split_verdict::never("has no code for " + device.id +
                                 " in the binary, so what runs there was not examined"));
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
                                  lf::detail::most_threads_per_block);
    for (const std::string& argument : kernel.template_arguments) {
      const sites::range number = sites::value_of_literal(argument);
      site.has_sized_template =
          site.has_sized_template || (number.is_exact() && number.most == block.x().most);
    }
  }

  bool may_fail(const sites::site& at, candidate& site) {
    bool is_doubtful = false;
    for (const named_device& device : *devices_) {
      for (const finding& item : judge_.one(at, modelled(device.limits))) {
        is_doubtful = is_doubtful || item.result <= outcome::unknown;
        site.is_estimate = site.is_estimate || item.result == outcome::likely_fits;
        if (item.result < outcome::unknown) site.failures[device.id].push_back(item);
      }
    }
    return is_doubtful;
  }

  const sites::source_tree* sources_;
  const inventory* code_;
  const std::vector<named_device>* devices_;
  sites::kernel_index kernels_;
  sites::staleness staleness_;
  sites::split_prover prover_;
  site_judge judge_;
};

std::string advice_for(const candidate& site, const std::string& why_not) {
  if (site.is_pointer)
    return "If `audit --split` allows every kernel that it can be, use lf::split.";
  if (site.is_too_large) return "No GPU takes its block: make that at most 1024 threads.";
  if (site.has_sized_template)
    return "Its block is a template argument: give lf::first_fit a variant for each size.";
  const std::string bounds = "__launch_bounds__ makes it fit as it is, and may spill.";
  if (holds(why_not, "shared") || holds(why_not, "barrier"))
    return "If it is right at any block size, use lf::blocks. If the size is baked in, make that a "
           "template parameter and use lf::first_fit. " +
           bounds;
  return "If each block loops by blockDim.x, use lf::blocks. Otherwise " + bounds;
}

void conclude(candidate& site, const split_verdicts& verdicts,
              const std::vector<named_device>& devices) {
  decision& made = site.made;
  split_verdict verdict = site.is_pointer ? split_verdict::never("is known only at run time")
                                          : verdict_on_all(site.symbols, verdicts);
  if (!verdict.is_examined()) {
    made.taken = action::left;
    made.cause = "Its kernel could not be examined: " + verdict.obstacle + ".";
    return;
  }
  const bool is_proved_for_binary = verdict.allows(0);
  verdict.narrow_to(site.carries_over);
  // An axis whose block is 1 cannot be cut, so naming it would only be noise.
  if (site.may_exceed_one == std::array<bool, 3>{}) site.may_exceed_one[0] = true;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (!site.may_exceed_one[axis]) continue;
    if (verdict.allows(axis))
      made.launch.split_along = made.launch.split_along | static_cast<lf::axis>(axis);
    if (!verdict.allows(axis) && made.cause.empty())
      made.cause = "It " + verdict.why_not[axis] + ".";
  }
  if (!made.launch.split_along.empty()) {
    made.taken = action::split;
    made.cause.clear();
  } else {
    made.advice = is_proved_for_binary && !verdict.allows(0)
                      ? "What the binary holds can be split. If every build can, use lf::split."
                      : advice_for(site, made.cause);
  }

  for (const named_device& device : devices) {
    const std::vector<finding>& failures = site.failures[device.id];
    const bool still_fails =
        std::any_of(failures.begin(), failures.end(), [&](const finding& item) {
          const lf::work work = made.taken == action::exact
                                    ? lf::exact(item.grid, item.block)
                                    : lf::split(item.grid, item.block, made.launch.split_along);
          return !lf::try_plan(modelled(device.limits), item.resources,
                               work.shared(item.dynamic_shared_bytes))
                      .ok();
        });
    if (still_fails) made.still_fails_on.push_back(device.id);
  }
}

}  // namespace

std::vector<decision> decide(const sites::source_tree& sources, const sites::site_list& found,
                             const migrate_options& options, const inventory& code,
                             const std::vector<named_device>& devices) {
  decider reader(sources, code, devices);
  std::vector<candidate> candidates;
  std::set<std::string> symbols;
  for (const sites::site& at : found.all()) {
    if (at.call != nullptr && at.chevrons == nullptr) continue;
    candidates.push_back(reader.read(at));
    symbols.insert(candidates.back().symbols.begin(), candidates.back().symbols.end());
  }
  const split_verdicts verdicts =
      split_judge(toolkit(options.toolkit)).of_kernels(code, symbols, {});
  std::vector<decision> decisions;
  for (candidate& site : candidates) {
    if (site.made.taken == action::exact) conclude(site, verdicts, devices);
    decisions.push_back(std::move(site.made));
  }
  return decisions;
}

}  // namespace cli::migrate
