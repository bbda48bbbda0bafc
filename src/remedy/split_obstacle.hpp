#pragma once

#include <string>
#include <vector>

namespace cli {

/// Why a kernel may not be split. wording/splitting.hpp puts it into words.
struct split_obstacle {
  /// A comment lists the kind's `names`.
  enum kind_type {
    none,

    // What the code does.
    shared_memory,
    barrier,
    block_scope,
    required_block,
    waiting_loop,
    warp_number,
    driver_value,
    special_register,  ///< The register.
    block_dependence,  ///< Each index or size that a result hangs on, such as threadIdx.x.

    // Where the analysis gave up.
    unknown_instruction,   ///< The instruction.
    unknown_architecture,  ///< The architecture.
    missing_callee,        ///< The function.
    indirect_jump,
    recursion,
    too_large,
    malformed_ptx,
    unended_code,

    // Why it was not examined at all.
    unreadable_code,  ///< The error of whatever could not read it.
    no_loadable_code,
    only_logged,
    loaded_unseen,
    replaced_file,

    // Why one build's verdict does not hold for its source.
    varying_source,  ///< What another build may set, the word in doubt, and its file and line.
    unread_callee,   ///< The function.
    unread_kernel,
    unnamed_user,    ///< The file that includes the site.
    unbuilt_device,  ///< The device.
    kernel_pointer,
  };

  kind_type kind = none;
  std::vector<std::string> names;

  explicit operator bool() const { return kind != none; }

  /// The kernel may be splittable after all.
  bool is_beyond_analysis() const { return kind >= unknown_instruction && kind <= unended_code; }
  bool is_unexamined() const { return kind >= unreadable_code && kind <= replaced_file; }
};

}  // namespace cli
