#include "src/migrate/decide.hpp"

#include <functional>

#include "src/migrate/as_call.hpp"
#include "src/migrate/opt_in.hpp"
#include "src/migrate/other_compilers.hpp"
#include "src/wording/causes.hpp"
#include "src/wording/remedies.hpp"

namespace cli::migrate {
namespace {

struct failure {
  const named_device* device;
  finding item;

  bool lacks_opt_in() const { return item.in_source && item.in_source->lacks_opt_in; }
  bool lacks_only_opt_in() const { return item.fit.why.kind == cause::missing_opt_in; }

  bool is_mended_by_split(const split_verdict& proof) const {
    remedy_question question{device->modelled(), item.resources, item.launch, &proof};
    question.permitted = only_remedy(remedy::split);
    return choose_remedy(question).is_plain_split;
  }

  /// Once its kernel is compiled for its block.
  bool is_mended_by_bounds() const {
    if (item.fit.why.kind != cause::refused || !item.split_along.empty()) return false;
    launchfit::kernel_resources kernel = item.resources;
    kernel.max_threads = launchfit::detail::max_threads_per_block;
    const auto threads =
        static_cast<int>(std::min<std::int64_t>(item.launch.threads(), kernel.max_threads));
    kernel.registers = registers_under_bounds(device->modelled(), kernel.registers, threads);
    return judge_fit(device->modelled(), kernel, item.launch.as_work()).fits();
  }
};

template <class Predicate>
bool all_are(const std::vector<failure>& failures, Predicate holds_for) {
  return std::all_of(failures.begin(), failures.end(), holds_for);
}

std::string sentence_on(const finding& item) {
  const wording::explanation words = wording::of(item.fit.why);
  std::string sentence = words.why + (words.fix.empty() ? "" : ' ' + words.fix);
  if (!sentence.empty())
    sentence[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(sentence[0])));
  return sentence;
}

class mender {
 public:
  mender(const sites::site_list& found, const migration_inputs& inputs)
      : inputs_(inputs), judge_(inputs.code, inputs.sources), compilers_(inputs.sources) {
    for (const sites::site& at : found.all()) judge_on_each_device(at);
  }

  migration mend() {
    choose_calls();
    const bounds_writer bounds(inputs_.sources, judged_, judge_.kernels());
    for (decision& made : done_.decisions) {
      if (failures_.count(made.at) != 0 && made.taken != action::split) mend_in_place(made, bounds);
    }
    // Where another site has had the kernel bounded, no call is needed.
    for (decision& made : done_.decisions) {
      const auto is_bounded = [&](const failure& each) { return has_bounds(each, bounds); };
      if (made.taken == action::split && !done_.bounded.empty() &&
          all_are(failures_.at(made.at), is_bounded))
        made = {made.at, made.kernel, action::bounded};
    }
    return std::move(done_);
  }

 private:
  void judge_on_each_device(const sites::site& at) {
    judged_.push_back({&at});
    decision made{&at, at.call != nullptr ? std::string(sites::name_in(at.kernel()).last) : "",
                  action::unneeded};
    for (const named_device& device : inputs_.devices) {
      for (const finding& item : judge_.judge(at, device.modelled())) {
        judged_.back().findings.push_back(item);
        if (item.fit.fails()) failures_[&at].push_back({&device, item});
        if (item.fit.result == outcome::likely_fits) made.is_only_estimated_to_fit = true;
        if (item.fit.result == outcome::unknown) made.why_left = sentence_on(item);
        if (made.kernel.empty() && !item.symbol.empty())
          made.kernel = wording::name_to_shrink(item.symbol);
      }
    }
    if (!made.why_left.empty()) made.taken = action::left;
    if (at.chevrons != nullptr || made.taken == action::left || failures_.count(&at) != 0)
      done_.decisions.push_back(made);
  }

  void choose_calls() {
    std::vector<decision*> wanting;
    std::vector<const sites::site*> chosen;
    for (decision& made : done_.decisions) {
      const auto failed = failures_.find(made.at);
      if (inputs_.style.bounds_only || made.at->chevrons == nullptr || failed == failures_.end() ||
          all_are(failed->second, std::mem_fn(&failure::lacks_only_opt_in)))
        continue;
      wanting.push_back(&made);
      chosen.push_back(made.at);
    }
    const std::vector<decision> calls = decide_as_calls(chosen, inputs_, judge_.kernels());
    for (std::size_t index = 0; index < calls.size(); ++index) {
      const decision& call = calls[index];
      const auto is_mended = [&](const failure& each) {
        return each.is_mended_by_split(call.proof);
      };
      if (call.taken == action::split && all_are(failures_.at(call.at), is_mended)) {
        *wanting[index] = call;
      } else {
        wanting[index]->why_no_call = call.why_left;
        wanting[index]->why_not_split = call.why_not_split;
      }
    }
  }

  bool has_bounds(const failure& failed, const bounds_writer& bounds) const try {
    const bounded_kernel wanted = bounds.bounds_for(failed.item.code_symbols.at(0));
    return std::any_of(done_.bounded.begin(), done_.bounded.end(), [&](const bounded_kernel& each) {
      return bounds_writer::is_same_kernel(each, wanted);
    });
  } catch (const cannot_rewrite&) {
    return false;
  }

  void add_bounds(const failure& failed, const bounds_writer& bounds) {
    if (!failed.is_mended_by_bounds()) throw cannot_rewrite(sentence_on(failed.item));
    for (const std::string& symbol : failed.item.code_symbols) {
      if (bounded_symbols_.count(symbol) != 0) continue;
      const bounded_kernel wanted = bounds.bounds_for(symbol);
      if (failed.item.build && failed.item.build->launch_bounds && !wanted.had_bounds)
        throw cannot_rewrite("Its kernel's launch bounds come from a macro. Raise them by hand.");
      if (wanted.had_bounds && failed.item.resources.max_threads >= failed.item.launch.threads() &&
          failed.item.build && failed.item.build->launch_bounds)
        throw cannot_rewrite("Its kernel's launch bounds allow its block already. " +
                             sentence_on(failed.item));
      bounded_symbols_.insert(symbol);
      if (std::none_of(done_.bounded.begin(), done_.bounded.end(), [&](const bounded_kernel& each) {
            return bounds_writer::is_same_kernel(each, wanted);
          }))
        done_.bounded.push_back(wanted);
    }
  }

  void add_opt_in(decision& made, std::int64_t bytes) {
    const sites::site& at = *made.at;
    if (!inputs_.sources.is_named(*at.file)) throw cannot_rewrite("Its file was not named.");
    const other_compiler other = inputs_.style.is_cuda_only ? other_compiler() : compilers_.of(at);
    if (other.name == "HIP" || other.name == "MUSA") {
      throw cannot_rewrite("It lacks an opt-in to shared memory, but by " + other.evidence + ", " +
                           other.name +
                           " builds it too, and may lack that call. If not, give --cuda-only.");
    }
    made.opt_in = opt_in_before(at, bytes, judge_.kernels());
  }

  void mend_in_place(decision& made, const bounds_writer& bounds) {
    std::int64_t bytes = 0;
    for (const failure& each : failures_.at(made.at)) {
      if (each.lacks_opt_in()) bytes = std::max(bytes, each.item.launch.shared_bytes);
    }
    made.taken = action::left;
    for (const failure& each : failures_.at(made.at)) {
      try {
        if (!each.lacks_only_opt_in()) add_bounds(each, bounds);
        if (each.lacks_opt_in() && made.opt_in.empty()) add_opt_in(made, bytes);
        if (made.taken != action::bounded)
          made.taken = each.lacks_only_opt_in() ? action::opted_in : action::bounded;
      } catch (const cannot_rewrite& why) {
        made.why_left = why.what();
        std::vector<std::string>& devices = made.still_fails_on;
        if (devices.empty() || devices.back() != each.device->id)
          devices.push_back(each.device->id);
      }
    }
  }

  const migration_inputs& inputs_;
  site_judge judge_;
  other_compilers compilers_;
  std::vector<judged_site> judged_;
  std::map<const sites::site*, std::vector<failure>> failures_;
  std::set<std::string> bounded_symbols_;
  migration done_;
};

}  // namespace

migration decide(const sites::site_list& found, const migration_inputs& inputs) {
  if (!inputs.devices.empty()) return mender(found, inputs).mend();
  std::vector<const sites::site*> with_chevrons;
  for (const sites::site& at : found.all()) {
    if (at.call == nullptr || at.chevrons != nullptr) with_chevrons.push_back(&at);
  }
  site_kernels kernels(inputs.code, inputs.sources);
  return {decide_as_calls(with_chevrons, inputs, kernels)};
}

}  // namespace cli::migrate
