// What the analysis of splitting adds to an audit.
#pragma once

#include "src/analysis/split_judge.hpp"
#include "src/audit/report.hpp"

namespace cli {

/// Fails each lf::split in the sources that its kernel does not allow.
void check_written_splits(split_judge& judge, const inventory& code, device_findings& gpu);

/// Says whether kernels can be split: those whose block is too large, or all.
void judge_splitting(split_judge& judge, bool takes_all, const inventory& code,
                     audit_report& report);

}  // namespace cli
