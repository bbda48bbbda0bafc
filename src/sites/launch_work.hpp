// What a site asks for, in launchfit's terms. `<<<grid, block, bytes>>>` is
// `exact(grid, block).shared(bytes)`.
#pragma once

#include <launchfit/model/modifiers.hpp>

#include "src/sites/find_sites.hpp"

namespace cli::sites {

class written_work {
 public:
  /// What one of `sizes()` is.
  using role = launchfit::detail::modifier_role;

  /// For <<<>>> and cudaLaunchKernel. What has no syntax is unknown.
  static written_work from_configuration(term grid, term block, std::optional<term> shared_bytes);
  static written_work from_expression(term work, const names& scope);

  /// The text that it cannot follow, or empty.
  const std::string& unreadable() const { return unreadable_; }
  bool is_split() const { return !steps_.empty() && steps_[0].name == "split"; }
  launchfit::axes split_axes() const { return split_axes_; }
  /// Unlike CUDA's own launches, launchfit's ask for large shared memory by themselves.
  bool opts_in() const { return opts_in_; }
  /// It has no syntax if launchfit chooses it.
  term grid() const { return grid_; }

  /// The expressions that decide whether it fits. The grid is not among them.
  const std::vector<term>& sizes() const { return sizes_; }
  const std::vector<role>& roles() const { return roles_; }

  /// With those values for `sizes()`, and a grid that is no obstacle.
  launchfit::work with(const std::vector<launchfit::extents>& values,
                       bool kernel_has_cluster) const;

 private:
  struct step {
    std::string_view name;
    std::size_t first_size = 0;
    std::size_t count = 0;  ///< Of its arguments.
  };

  void read(term work, const names& scope, int depth);
  void add(std::string_view name, role kind, const std::vector<term>& arguments);

  std::vector<step> steps_;
  std::vector<term> sizes_;
  std::vector<role> roles_;
  launchfit::axes split_axes_ = launchfit::axis::x;
  term grid_;
  bool opts_in_ = true;
  std::string unreadable_;
};

struct written_launch {
  term kernel;
  written_work work;
};

/// One launch or, for the result of `first_fit`, the variants of which one must fit.
std::vector<written_launch> launches_at(const site& at, const placement& where);

}  // namespace cli::sites
