// What a kernel's split_verdict means for a finding.
#pragma once

#include "src/fit/finding.hpp"

namespace cli {

/// Fails the finding if its site says lf::split, and its kernel does not allow that.
void check_written_split(const split_verdict& verdict, finding& item);

/// Whether it fails in a way that some remedy could mend.
bool may_have_remedy(const finding& item);

/// What to ask of choose_remedy() for the finding's launch, with that proof.
remedy_question question_about(const launchfit::device_limits& gpu, const finding& item,
                               const split_verdict& proof);

}  // namespace cli
