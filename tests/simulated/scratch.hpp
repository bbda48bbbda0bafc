#pragma once

#include <cstddef>

namespace simulated {

extern std::size_t scratch_to_spare;  ///< The most bytes that a product may borrow.
extern int scratch_loans;

}  // namespace simulated
