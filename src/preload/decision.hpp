// What becomes of a launch, as a pure function of that launch and of what is known. It calls
// neither the driver nor the helper: where it lacks a fact, it says which, and is asked again.
#pragma once

#include <memory>

#include "src/preload/driver.hpp"
#include "src/protocol/messages.hpp"

namespace preload {

namespace protocol = cli::protocol;

/// A twin that has been compiled, or has failed to.
struct twin_facts {
  cli::twin_spec spec;
  cli::twin_obstacle failure;
  int max_threads = 0;
  int spill_bytes = 0;
};

/// What is known of one kernel on one GPU.
struct kernel_facts {
  launchfit::device_limits gpu;
  kernel_figures figures;
  std::optional<protocol::board_figures> on_board;
  std::shared_ptr<const cli::split_verdict> proof;
  std::shared_ptr<const cli::twin_verdict> twin_verdict;
  bool may_shrink = false;
  std::vector<twin_facts> twins;  ///< In the current context.
};

struct run_settings {
  protocol::rescue_mode rescue = protocol::rescue_mode::needed;
  const launchfit::device_limits* board = nullptr;  ///< --device
  cli::remedy::kind_type only = cli::remedy::none;  ///< --remedy
};

struct decision {
  enum action_type {
    pass,  ///< The driver gets it as it is.
    rescue,
    fail,  ///< For its size.
    ask_for_board_figures,
    ask_for_proof,
    ask_for_twin_verdict,
    compile_twin,  ///< That of the report's remedy.
  };

  action_type action = pass;
  protocol::launch_report report;
  /// The error of a launch that only the emulated board would reject, unless it is rescued.
  cuda_result refusal = CUDA_SUCCESS;
};

/// `was_rejected` says that the driver has turned it down. Only then, or on a board, does it
/// `fail`.
decision decide(const cli::launch_shape& asked, bool was_rejected, const kernel_facts& known,
                const run_settings& settings);

}  // namespace preload
