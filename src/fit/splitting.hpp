// What a kernel's split_verdict means for a finding.
#pragma once

#include "src/fit/finding.hpp"

namespace cli {

/// Fails the finding if its site says lf::split, and its kernel does not allow that.
void check_written_split(const split_verdict& verdict, finding& item);

/// Whether a smaller block could mend it.
bool needs_smaller_block(const finding& item);

/// The remedy for the finding's launch, with that proof.
remedy remedy_for(const launchfit::device_limits& gpu, const finding& item,
                  const split_verdict& proof);

}  // namespace cli
