// What the helper is asked and told about a kernel. Each throws std::runtime_error if it has ended.
#pragma once

#include "src/preload/registry.hpp"

namespace preload {

protocol::board_figures ask_for_board_figures(const kernel& code);
cli::split_verdict ask_for_proof(const kernel& code, const kernel_facts& known);
cli::twin_verdict ask_for_twin_verdict(const kernel& code, const kernel_facts& known);
protocol::twin_code ask_for_twin(const kernel& code, const kernel_facts& known,
                                 const cli::twin_spec& spec);
bool ask_whether_to_shrink(const kernel& code);

/// Unless this kernel has had a report of that kind. `error` is the driver's, if it gave one.
void report_once(const protocol::launch_report& launch, kernel& code, const kernel_facts& known,
                 cuda_result error = CUDA_SUCCESS);

}  // namespace preload
