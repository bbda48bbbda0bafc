#pragma once

#include <cstddef>

namespace simulated {

inline std::size_t scratch_to_spare = 0;  ///< The most bytes that a product may borrow.
inline int scratch_loans = 0;

}  // namespace simulated
