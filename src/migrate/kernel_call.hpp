// With <<<>>> the compiler deduces template arguments, picks an overload and fills in defaults.
// Once the kernel is itself an argument it does none of that, so this spells them out.
#pragma once

#include "src/migrate/edits.hpp"
#include "src/sites/instantiations.hpp"

namespace cli::migrate {

struct spelled_call {
  std::string cast_to;  ///< The pointer type that picks an overload, if one must be picked.
  std::vector<std::string> more_template_arguments;
  bool needs_angle_brackets = false;
  std::vector<std::string> default_arguments;
  std::map<std::size_t, std::string> argument_casts;  ///< Conversions that launchfit would refuse.

  bool operator==(const spelled_call& other) const {
    const auto all = [](const spelled_call& call) {
      return std::tie(call.cast_to, call.more_template_arguments, call.needs_angle_brackets,
                      call.default_arguments, call.argument_casts);
    };
    return all(*this) == all(other);
  }
};

/// What the call's own name for its kernel needs, to be a pointer.
std::vector<edit> edits_to_name(const sites::node& kernel, const spelled_call& call);

/// `built` is what the binary has under that name. Throws cannot_rewrite.
spelled_call spell_out(const sites::site& at, const sites::placement& where,
                       const sites::named_kernel& kernel,
                       const std::vector<const sites::instantiation*>& built);

}  // namespace cli::migrate
