// What becomes of a launch, as a pure function of that launch and of what is known. It calls
// neither the driver nor the helper: where it lacks a fact, it says which, and is asked again.
#pragma once

#include <memory>

#include "src/preload/driver.hpp"
#include "src/protocol/messages.hpp"

namespace preload {

namespace protocol = cli::protocol;

/// What is known of one kernel on one GPU.
struct kernel_facts {
  launchfit::device_limits gpu;
  kernel_figures figures;
  std::optional<protocol::board_figures> on_board;
  std::shared_ptr<const cli::split_verdict> proof;
};

struct run_settings {
  protocol::rescue_mode rescue = protocol::rescue_mode::needed;
  const launchfit::device_limits* board = nullptr;  ///< --device
};

struct decision {
  enum action_type {
    pass,  ///< It fits, or its size is not what is wrong with it.
    rescue,
    fail,
    ask_for_board_figures,
    ask_for_proof,
  };

  action_type action = pass;
  protocol::launch_report report;  ///< Of a rescue or a failure.
  /// The error of a launch that only the emulated board would reject.
  cuda_result refusal = CUDA_SUCCESS;
};

/// `was_rejected` says that the driver has already turned it down.
decision decide(const cli::launch_shape& asked, bool was_rejected, const kernel_facts& known,
                const run_settings& settings);

}  // namespace preload
