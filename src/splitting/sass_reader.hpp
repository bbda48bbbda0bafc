#pragma once

#include "src/splitting/sass_instruction.hpp"
#include "src/splitting/sass_listing.hpp"

namespace cli::splitting {

/// Maxwell to Blackwell. Later GPUs may lay out their constants and operands in other ways.
inline bool knows_machine_code(int sm) { return sm >= 50 && sm <= 121; }

/// That kernel of the listing, with all that it calls. Throws not_splittable.
program read_sass_kernel(const sass_listing& listing, const sass_facts& facts,
                         const std::string& symbol);

}  // namespace cli::splitting
