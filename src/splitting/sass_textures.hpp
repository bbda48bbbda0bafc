// Texture fetches, whose operands span as many registers as the texture and the mask call for.
#pragma once

#include "src/splitting/sass_forms.hpp"

namespace cli::splitting {

/// Nothing for a fetch with offsets, gradients, or anything else beyond a level of detail.
std::optional<sass_form> form_of_texture_fetch(const sass_instruction& step);

}  // namespace cli::splitting
