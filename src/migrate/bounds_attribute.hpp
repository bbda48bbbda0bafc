// The text of __launch_bounds__ on one declaration.
#pragma once

#include "src/migrate/edits.hpp"
#include "src/migrate/kernel_mentions.hpp"

namespace cli::migrate {

/// Throws cannot_rewrite unless every declaration that matters can take the attribute, in every
/// build.
void require_bounds_can_stand(const kernel_mentions& mentions, const sites::named_kernel& kernel,
                              const sites::source_tree& sources);

/// What this declaration calls that template parameter, or sets it to. Empty if it has no name.
std::string template_value_in(const kernel_declaration& declared, std::size_t index);

edit new_bounds(const kernel_declaration& declared, const std::string& threads);

/// Raises the bounds that it has, if any, to `threads`, which is at most `max_threads`. They are
/// never lowered. Throws cannot_rewrite.
std::optional<edit> merged_bounds(const kernel_declaration& declared, const std::string& threads,
                                  std::int64_t max_threads, const sites::placement& where);

}  // namespace cli::migrate
