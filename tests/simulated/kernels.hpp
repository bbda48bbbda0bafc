#pragma once

namespace simulated {

/// Makes the matrix kernels known to the test-only runtime, and its H100 current. That happens
/// before main, with sm_90a. Without it, the Hopper kernels have a compiled-out body's bounds.
void add_matrix_kernels(bool has_sm_90a);

}  // namespace simulated
