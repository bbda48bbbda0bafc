// Before sm_70, CUDA 9 and 10 compile a `switch` into a table that nvdisasm does not follow:
//
//   IMNMX.U32 R0, R0, 0x2, PT ;
//   SHL R0, R0, 0x2 ;
//   LDC R0, c[0x2][R0+0xc] ;
//   BRX R0 -0x1cd0 ;
//
// The first line bounds the index, and the last one's number cancels its own address.
#pragma once

#include "src/splitting/sass_listing.hpp"

namespace cli::splitting {

/// Names the targets of each such jump in the function's section, as nvdisasm would. `constants` is
/// the function's bank 2. A jump in any other form stays as it is.
void follow_jump_tables(sass_listing& listing, const std::string& function,
                        std::string_view constants);

}  // namespace cli::splitting
