#include "src/audit/judge.hpp"

#include <algorithm>
#include <functional>
#include <launchfit/model.hpp>
#include <launchfit/planner/kernel_name.hpp>
#include <sstream>

namespace cli {
namespace {

namespace lf = launchfit;
using lf::detail::text;

constexpr int most_static_shared_bytes = 48 * 1024;  // But in code for one GPU, such as sm_90a.
constexpr int most_portable_cluster_blocks = 8;

bool is_from_log(const kernel_build& build) {
  return build.origin != code_origin::linked && build.origin != code_origin::relocatable;
}

/// The builds for the architecture that `gpu_sm` loads or, if it loads none, for the nearest. There
/// can be several, from files compiled with unlike flags. The most trustworthy origin wins.
std::vector<kernel_build> builds_for(int gpu_sm, const kernel_code& code) {
  const auto rank = [&](const kernel_build& build) {
    return std::make_tuple(!runs_machine_code(gpu_sm, build.target),
                           std::abs(gpu_sm - build.target.sm), build.target.sm,
                           build.target.suffix != 'a', build.origin);
  };
  const auto best =
      std::min_element(code.builds.begin(), code.builds.end(),
                       [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
  std::vector<kernel_build> chosen;
  for (kernel_build build : code.builds) {
    // A link that names no architecture may be the one that made ptxas's figures obsolete.
    if (build.target.sm == 0 && best->origin == code_origin::log) chosen.push_back(build);
    // A garbled copy beside a clean one might be the one that fails.
    const bool doubted = is_from_log(*best) && build.origin == code_origin::garbled_log &&
                         build.target == best->target;
    if (rank(build) != rank(*best) && !doubted) continue;
    for (const kernel_build& logged : code.builds) {
      const bool same =
          logged.target == build.target && logged.resources.registers == build.resources.registers;
      if (same && !build.spill_bytes) build.spill_bytes = logged.spill_bytes;
    }
    chosen.push_back(build);
  }
  return chosen;
}

bool has_ptx_for(int gpu_sm, const std::set<architecture>& ptx) {
  return std::any_of(ptx.begin(), ptx.end(),
                     [&](architecture each) { return compiles_ptx(gpu_sm, each); });
}

std::string compile_advice(int sm) {
  return text({"Compile with -gencode arch=compute_", sm, ",code=sm_", sm});
}

/// Fills in the outcome, and on failure the cause and fix.
void judge(const lf::device_limits& gpu, const lf::kernel_resources& resources,
           const lf::work& work, bool figures_are_final, finding& item) {
  const lf::result<lf::launch_plan> plan =
      lf::try_plan(gpu, resources, work.shared(item.dynamic_shared_bytes));
  item.max_block = largest_block(gpu, resources, item.dynamic_shared_bytes);
  if (plan.ok()) {
    item.block = plan->block;
    item.result = figures_are_final ? outcome::fits : outcome::likely_fits;
    return;
  }
  item.result = figures_are_final ? outcome::fails : outcome::likely_fails;
  std::istringstream lines(plan.message());  // What, why, and the fix.
  std::getline(lines, item.cause);
  std::getline(lines, item.cause);
  std::getline(lines, item.fix);
}

/// What the kernel would use if it were compiled for this GPU, as far as another build can tell.
lf::kernel_resources estimated_for(const lf::device_limits& gpu, const kernel_build& build) {
  lf::kernel_resources kernel = build.resources;
  if (build.launch_bounds) {
    kernel.registers =
        std::min(kernel.registers, lf::detail::most_registers_for(gpu, kernel.max_threads));
  }
  if (gpu.sm < 90) kernel.cluster = {0, 0, 0};
  return kernel;
}

/// ptxas prints the figures even of a kernel that it rejects, so a log may hold such a one.
bool has_too_much_static_shared(const kernel_build& build) {
  return build.origin == code_origin::log && build.target.suffix != 'a' &&
         build.resources.static_shared > most_static_shared_bytes;
}

bool is_worse(const finding& a, const finding& b) {
  const auto rank = [](const finding& item) {
    return std::make_tuple(item.result, item.max_block,
                           item.build ? -item.build->resources.registers : 0, std::cref(item.name),
                           -item.block.x, -item.block.y);
  };
  return rank(a) < rank(b);
}

finding judge_build(const lf::device_limits& gpu, const kernel_code& code,
                    const kernel_build& build, const audit_question& question, finding item) {
  const bool runs = runs_machine_code(gpu.sm, build.target);
  item.loads = runs || build.target.sm == 0 || has_ptx_for(gpu.sm, code.ptx);
  if (build.origin == code_origin::garbled_log) {
    item.cause = "the log's lines for it are interleaved with another kernel's, or missing.";
    item.fix = "Audit the binary, or keep each compiler's output together (ninja, or make -O).";
    return item;
  }

  item.build = build;
  const lf::kernel_resources kernel = runs ? build.resources : estimated_for(gpu, build);
  lf::work work = lf::cover(1 << 24);
  if (question.block) {
    item.block = std::min<std::int64_t>(*question.block, build.launch_bounds.value_or(INT32_MAX));
    if (item.block.x == kernel.required_block.count()) item.block = kernel.required_block;
    work = lf::exact(kernel.cluster.x != 0 ? kernel.cluster : lf::dims{1, 1, 1}, item.block);
  }
  judge(gpu, kernel, work, runs && build.origin != code_origin::relocatable, item);

  if (has_too_much_static_shared(build)) {
    item.result = runs ? outcome::fails : outcome::likely_fails;
    item.max_block = 0;
    item.cause =
        text({"it has ", kernel.static_shared, " bytes of static shared memory, and may have ",
              most_static_shared_bytes, "."});
    item.fix = "Make the arrays dynamic shared memory, which may be larger.";
  } else if (item.result == outcome::fits &&
             kernel.cluster.count() > most_portable_cluster_blocks) {
    item.result = outcome::likely_fits;
    item.cause = "its cluster launches only if the program allows non-portable sizes.";
  }
  return item;
}

finding judge_kernel(const lf::device_limits& gpu, const inventory& all, const kernel_code& code,
                     const audit_question& question, finding item) {
  item.file = all.files[code.first_file].path;
  item.dynamic_shared_bytes = question.shared_bytes;
  if (code.builds.empty()) {
    item.loads = has_ptx_for(gpu.sm, code.ptx);
    item.cause = item.loads ? "it exists only as PTX, whose registers the board's driver decides."
                            : "it exists only as PTX for other GPUs.";
    item.fix = compile_advice(gpu.sm) + ".";
    return item;
  }

  std::vector<finding> by_build;
  for (const kernel_build& build : builds_for(gpu.sm, code)) {
    item.file = all.files[build.file].path;
    by_build.push_back(judge_build(gpu, code, build, question, item));
  }
  return *std::min_element(by_build.begin(), by_build.end(), is_worse);
}

/// Demanglers differ in their spaces.
std::string comparable(std::string name) {
  name.erase(std::remove(name.begin(), name.end(), ' '), name.end());
  return name;
}

finding judge_launch(const lf::device_limits& gpu, const traced_launch& launch,
                     const inventory& all, const kernel_code* code, finding item) {
  item.block = launch.block;
  item.grid = launch.grid;
  item.launches = launch.count;

  // A trace gives static and dynamic shared memory as one figure.
  kernel_build recorded;
  recorded.target = {launch.recorded_sm};
  recorded.origin = code_origin::log;
  recorded.resources.registers = launch.registers;
  item.dynamic_shared_bytes = launch.shared_bytes;

  const lf::work work = lf::exact(launch.grid, launch.block);
  std::vector<finding> by_build;
  const bool has_builds = code != nullptr && !code->builds.empty();
  for (const kernel_build& build :
       has_builds ? builds_for(gpu.sm, *code) : std::vector<kernel_build>()) {
    if (!runs_machine_code(gpu.sm, build.target) || build.origin == code_origin::garbled_log)
      continue;
    const std::int64_t recorded_static =
        builds_for(launch.recorded_sm, *code).front().resources.static_shared;
    finding each = item;
    each.build = build;
    each.file = all.files[build.file].path;
    each.dynamic_shared_bytes = std::max<std::int64_t>(0, launch.shared_bytes - recorded_static);
    judge(gpu, build.resources, work, build.origin != code_origin::relocatable, each);
    by_build.push_back(std::move(each));
  }
  if (!by_build.empty()) return *std::min_element(by_build.begin(), by_build.end(), is_worse);

  item.build = recorded;
  item.loads = code == nullptr || has_ptx_for(gpu.sm, code->ptx) ||
               (has_builds && runs_machine_code(gpu.sm, builds_for(gpu.sm, *code).front().target));
  judge(gpu, recorded.resources, work, launch.recorded_sm == gpu.sm, item);
  // What does not fit whatever the register count is no estimate.
  if (!lf::try_plan(gpu, {}, work.shared(launch.shared_bytes)).ok()) {
    judge(gpu, {}, work, true, item);
    item.max_block = largest_block(gpu, recorded.resources, launch.shared_bytes);
  }
  return item;
}

std::string list(const std::set<architecture>& targets) {
  std::string names;
  for (const architecture& each : targets) names += text({names.empty() ? "" : ", ", each.name()});
  return names;
}

std::vector<std::string> notes_on_missing_code(int sm, const inventory& code) {
  std::vector<std::string> notes;
  for (const audited_file& file : code.files) {
    const std::set<architecture>& built = file.machine_code;
    const auto runs = [&](architecture each) { return runs_machine_code(sm, each); };
    if (built.count(architecture()) != 0) {
      notes.push_back(file.path +
                      " names no architecture for some kernels, so they are estimates.");
      continue;
    }
    if ((built.empty() && file.ptx.empty()) || std::any_of(built.begin(), built.end(), runs))
      continue;
    const bool near_miss = std::any_of(built.begin(), built.end(), [&](architecture each) {
      return each.sm / 10 == sm / 10 && each.sm < sm;
    });
    notes.push_back(text({file.path, " has no machine code for sm_", sm,
                          built.empty() ? "" : ", only for " + list(built),
                          near_miss && is_tegra(sm) ? " (a Tegra runs only its own)" : "",
                          has_ptx_for(sm, file.ptx) ? "; the driver would compile its PTX. " : ". ",
                          compile_advice(sm), " for a verdict."}));
  }
  return notes;
}

bool passes(const std::string& filter, const finding& item) {
  return item.name.find(filter) != std::string::npos ||
         item.symbol.find(filter) != std::string::npos;
}

finding named(const std::string& symbol) {
  finding item;
  item.symbol = symbol;
  item.name = lf::detail::demangle(symbol);
  return item;
}

}  // namespace

std::ptrdiff_t device_findings::count(outcome result) const {
  return std::count_if(findings.begin(), findings.end(),
                       [&](const finding& item) { return item.result == result; });
}

device_findings judge_kernels(const named_device& device, const inventory& code,
                              const audit_question& question) {
  device_findings all{device, {}, notes_on_missing_code(device.limits.sm, code)};
  for (const auto& [symbol, kernel] : code.kernels) {
    finding item = named(symbol);
    if (!passes(question.filter, item)) continue;
    all.findings.push_back(
        judge_kernel(modelled(device.limits), code, kernel, question, std::move(item)));
  }
  std::sort(all.findings.begin(), all.findings.end(), is_worse);
  return all;
}

device_findings judge_launches(const named_device& device,
                               const std::vector<traced_launch>& launches, const inventory& code,
                               const std::string& filter) {
  // Kernels of one name in several anonymous namespaces look alike in a trace.
  std::map<std::string, std::vector<const kernel_code*>> by_name;
  for (const auto& [symbol, kernel] : code.kernels)
    by_name[comparable(lf::detail::demangle(symbol))].push_back(&kernel);

  device_findings all{device, {}, notes_on_missing_code(device.limits.sm, code)};
  for (const traced_launch& launch : launches) {
    const finding item = named(launch.name);
    if (!passes(filter, item)) continue;
    std::vector<const kernel_code*>& matches = by_name[comparable(item.name)];
    if (matches.empty()) matches.push_back(nullptr);
    std::vector<finding> by_kernel;
    by_kernel.reserve(matches.size());
    for (const kernel_code* kernel : matches)
      by_kernel.push_back(judge_launch(modelled(device.limits), launch, code, kernel, item));
    all.findings.push_back(*std::min_element(by_kernel.begin(), by_kernel.end(), is_worse));
  }
  std::sort(all.findings.begin(), all.findings.end(), is_worse);
  return all;
}

}  // namespace cli
