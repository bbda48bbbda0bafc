// A fetch is written as `results, sources, the texture, its kind, the mask of channels`:
//
//   TEX.B.P     R12,      R10, R0,  0x0,       2D, 0xf     sm_62: all results in one run
//   TEXS.P      R15, R8,  R2, R4,   0x56,      2D, RBA     two from R8 on, and the rest from R15 on
//   TEX.SCR.LL  R10, R8,  R8, R10,  0x0, 0x5e, 2D          sm_70 to sm_89
//   TEX         RZ, R7,   R6,       UR4,       2D, 0x1     sm_90 and later
//
// The first source has the coordinates. The second has the level (LL) and the texture (B), if there
// are any. In the scalar forms, TEXS, TLDS and .SCR, the two share all of those between them.
#include "src/splitting/sass_textures.hpp"

#include <bitset>

namespace cli::splitting {
namespace {

using kind = sass_operand::kind;

int coordinates_of(const std::string& texture) {
  return texture == "1D"                           ? 1
         : is_among(texture, " 2D ARRAY_1D ")      ? 2
         : is_among(texture, " 3D ARRAY_2D CUBE ") ? 3
                                                   : 0;
}

int channels_in(const std::string& mask) {
  if (matches_any(mask, {"?(R)?(G)?(B)?(A)"})) return static_cast<int>(mask.size());
  const integer bits = sass_number(mask).value_or(0);
  return bits > 0 && bits < 16
             ? static_cast<int>(std::bitset<4>(static_cast<unsigned>(bits)).count())
             : 0;
}

}  // namespace

std::optional<sass_form> form_of_texture_fetch(const sass_instruction& step) {
  const opcode& op = step.op;
  const std::size_t count = step.operands.size();
  if (count < 4 || !op.has_only(" SCR B LL LZ P T NODEP NDV ")) return {};
  const bool has_mask = coordinates_of(step.at(count - 1).name) == 0;
  const std::size_t end = count - (has_mask ? 2 : 1);
  const int coordinates = coordinates_of(step.at(end).name);
  const int channels = has_mask ? channels_in(step.at(count - 1).name) : 4;
  const int values = coordinates + (op.has("LL") ? 1 : 0) + (op.has("B") ? 1 : 0);
  const bool is_scalar = op.is_any(" TEXS TLDS ") || op.has("SCR");
  if (coordinates == 0 || channels == 0 || (is_scalar && values > 4)) return {};

  sass_form form{sass_class::load, {{true, channels}}};
  if (is_scalar || !step.facts.is_maxwell())
    form.roles = {{true, std::max(channels - 2, 0)}, {true, std::min(channels, 2)}};
  const int first = !is_scalar ? coordinates : values > 2 ? 2 : 1;
  form.roles.push_back({false, first});
  if (values > first) form.roles.push_back({false, values - first});
  for (std::size_t i = 0; i < form.roles.size(); ++i) {
    if (i >= end || !matches_any(step.at(i).name, {"R*"}) || !step.at(i).is(kind::register_))
      return {};
  }
  // The texture is in a pair of uniform registers, or in the constants at these numbers.
  for (std::size_t i = form.roles.size(); i < end; ++i) {
    const bool is_uniform = step.at(i).is(kind::register_) && starts_with(step.at(i).name, "U");
    if (!is_uniform && !step.at(i).is(kind::number) && step.at(i).name != "RZ") return {};
    form.roles.push_back({false, is_uniform ? 2 : 0});
  }
  return form;
}

}  // namespace cli::splitting
