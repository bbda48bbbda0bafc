// What the analysis of splitting adds to an audit.
#pragma once

#include "src/audit/report.hpp"
#include "src/splitting/split_judge.hpp"

namespace cli::audit {

/// Fails each lf::split in the sources that its kernel does not allow.
void check_written_splits(split_judge& judge, const inventory& code, device_findings& gpu);

/// Says whether kernels can be split: those whose block is too large, or all.
void judge_splitting(split_judge& judge, bool takes_all, const inventory& code, report& found);

}  // namespace cli::audit
