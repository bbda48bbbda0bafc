// What is found of one kernel, traced launch or site on one GPU.
#pragma once

#include <optional>

#include "src/code/inventory.hpp"
#include "src/remedy/remedy.hpp"
#include "src/traces/trace.hpp"

namespace cli {

/// What a site's source says of its block.
enum class block_source { constant, bounded, run_time, launchfit };

struct site_facts {
  std::string file;
  int line = 0;
  int column = 0;
  block_source block = block_source::run_time;
  std::optional<std::int64_t> max_threads;  ///< In any run of any build, if that is known.
  bool lacks_opt_in = false;
};

/// Who could change the kernel, which decides what advice is of use.
enum class code_owner { reader, others, nvidia };

struct finding {
  std::string name;
  std::string symbol;
  std::string file;
  std::vector<std::string> code_symbols;  ///< Of the kernels in the files that it may stand for.
  code_owner owner = code_owner::reader;
  bool loads = true;                  ///< False if the files hold no code that the GPU can load.
  std::optional<kernel_build> build;  ///< Whose figures were used.
  launchfit::kernel_resources resources;  ///< Those figures, as they would be on this GPU.

  launch_shape launch;
  const traced_launch* traced = nullptr;
  std::optional<site_facts> in_source;
  launchfit::axes split_along;  ///< If its site says lf::split, the axes that may be cut.

  fit_verdict fit;
  int max_block = 0;
  std::optional<split_verdict> splitting;  ///< Of the code that was built.
  split_verdict carries_over;              ///< From this build to all builds of its site.
  std::optional<remedy> mended_by;         ///< What `run` would do, if its code was examined.
  twin_verdict twins;                      ///< If that came into it.
  bool is_in_baseline = false;

  /// Sets the verdict on launching a kernel with those figures.
  void judge(const launchfit::device_limits& gpu, const launchfit::kernel_resources& figures,
             const launchfit::work& work, bool are_figures_final);

  /// Replaces the verdict with one that the source gives, and so its reader can act on.
  void overrule(outcome result, cause why) {
    fit = {result, std::move(why)};
    owner = code_owner::reader;
  }
};

/// `key` is a symbol, or a key of `inventory::kernels`.
finding finding_named(const std::string& key);

bool is_worse(const finding& a, const finding& b);
finding worst_of(const std::vector<finding>& findings);

}  // namespace cli
