#include "src/audit/missing_code.hpp"

#include "src/fit/builds.hpp"
#include "src/wording/causes.hpp"

namespace cli::audit {
namespace {

using launchfit::detail::text;

std::string list(const std::set<architecture>& targets) {
  std::string names;
  for (const architecture& each : targets) names += text({names.empty() ? "" : ", ", each.name()});
  return names;
}

const char* why_none_serves(int sm, const std::set<architecture>& built) {
  const char* why = "";
  for (const architecture& each : built) {
    if (depends_on_driver(sm, each)) {
      return sm == 87
                 ? " (whether an Orin runs sm_80 and sm_86 depends on the driver: PyTorch's "
                   "source allows it from CUDA 13.2)"
                 : " (which of the two Thor runs depends on the driver: CUDA 13 renamed sm_101 "
                   "to sm_110)";
    }
    if (is_tegra(sm) && each.sm / 10 == sm / 10 && each.sm < sm)
      why = " (a Tegra runs only its own)";
  }
  return why;
}

}  // namespace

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
    if (!file.has_code() || std::any_of(built.begin(), built.end(), runs)) continue;
    notes.push_back(
        text({file.path, " has no machine code for sm_", sm,
              built.empty() ? "" : ", only for " + list(built), why_none_serves(sm, built),
              has_ptx_for(sm, file.ptx) ? "; the driver would compile its PTX. " : ". ",
              file.is_packaged ? "Audit the board's own build" : wording::how_to_compile_for(sm),
              " for a verdict."}));
  }
  return notes;
}

}  // namespace cli::audit
