// A twin is a kernel compiled again from its own PTX, with other indices or fewer registers.
#pragma once

#include <tuple>

#include "src/remedy/split_obstacle.hpp"

namespace cli {

/// Why a kernel can have no twin. wording/remedies.hpp puts it into words.
struct twin_obstacle {
  /// A comment says what the kind's `name` is.
  enum kind_type {
    none,

    no_ptx,
    other_architecture,  ///< The one that the running code was compiled from, or "".
    namesakes,
    unreadable_code,  ///< The error of whatever could not read it.
    out_of_sight,

    function_pointer,
    texture_reference,
    device_launch,
    missing_callee,  ///< The function.
    unsupported,     ///< The directive or the instruction.

    other_context,
    missing_variable,  ///< The variable.
    rejected,          ///< What the driver's compiler said.
  };

  kind_type kind = none;
  std::string name;

  explicit operator bool() const { return kind != none; }
};

struct twin_verdict {
  twin_obstacle why_not;
  bool fixes_its_shape = false;  ///< It requires its block, or knows of clusters.
  /// Its compiler may have relied on the limits of a legal launch, as in taking blockIdx.y for a
  /// number of 16 bits. Then it must not be given larger indices.
  bool assumes_legal_indices = false;
  split_obstacle why_not_spread;  ///< What ties a block's threads to one another.
};

/// Which twin of a kernel is wanted.
struct twin_spec {
  /// renumbering.hpp shows each of them.
  enum renumbering_type {
    as_launched,
    flat_2d,  ///< A grid with no z is laid along x. That takes one division.
    flat_3d,  ///< So is any other, with two.
    folded,   ///< A grid with too many blocks for that keeps its x.
    threads,  ///< It is folded, and its blocks are cut into parts.
  };

  renumbering_type renumbering = as_launched;
  int max_threads = 0;  ///< Its new launch bounds, and the registers that they leave; or 0.
  int max_registers = 0;

  bool operator==(const twin_spec& other) const {
    return std::tie(renumbering, max_threads, max_registers) ==
           std::tie(other.renumbering, other.max_threads, other.max_registers);
  }
};

}  // namespace cli
