#include "src/twins/prologue.hpp"

#include <cstddef>

#include "src/remedy/renumbering.hpp"

namespace cli::twins {
namespace {

/// Loads a field of the twin_argument.
std::string load(const char* type, const std::string& to, std::size_t offset) {
  return std::string("  ld.param.") + type + ' ' + to + ", [" + launch_parameter + '+' +
         std::to_string(offset) + "];\n";
}

std::string load_sizes(const std::string& name, std::size_t offset, std::size_t first_axis) {
  std::string code;
  for (std::size_t axis = first_axis; axis < 3; ++axis)
    code += load("u32", "%launchfit_" + name + '_' + "xyz"[axis], offset + axis * sizeof(unsigned));
  return code;
}

/// Divides %launchfit_n by `divisor`, whose inverse of 64 or 32 bits is at that offset.
std::string divide(const std::string& divisor, int bits, std::size_t inverse,
                   const std::string& quotient, const std::string& remainder) {
  const std::string wide = load("u64", "%launchfit_inverse", inverse) +
                           "  cvt.u64.u32 %launchfit_wide, %launchfit_a;\n"
                           "  mul.hi.u64 %launchfit_wide, %launchfit_wide, %launchfit_inverse;\n"
                           "  cvt.u32.u64 " +
                           quotient + ", %launchfit_wide;\n";
  const std::string narrow = load("u32", "%launchfit_b", inverse) + "  mul.hi.u32 " + quotient +
                             ", %launchfit_a, %launchfit_b;\n";
  return "  add.u32 %launchfit_a, %launchfit_n, 1;\n" + (bits == 64 ? wide : narrow) +
         "  mul.lo.u32 %launchfit_a, " + quotient + ", " + divisor + ";\n  sub.u32 " + remainder +
         ", %launchfit_n, %launchfit_a;\n";
}

/// Sets %launchfit_n to major * size + minor, and exits if that reaches the count at that offset.
std::string number_or_exit(const char* major, const char* size, const char* minor,
                           std::size_t count) {
  return std::string("  mov.u32 %launchfit_n, ") + major + ";\n  mov.u32 %launchfit_a, " + size +
         ";\n  mov.u32 %launchfit_b, " + minor +
         ";\n  mad.lo.u32 %launchfit_n, %launchfit_n, %launchfit_a, %launchfit_b;\n" +
         load("u32", "%launchfit_a", count) +
         "  setp.ge.u32 %launchfit_is_spare, %launchfit_n, %launchfit_a;\n"
         "  @%launchfit_is_spare exit;\n";
}

/// Takes the row from %launchfit_n.
std::string split_row() {
  return divide("%launchfit_nctaid_y", 64, offsetof(twin_argument, inverse_of_grid_y),
                "%launchfit_ctaid_z", "%launchfit_ctaid_y");
}

std::string unflatten(bool has_z) {
  return load_sizes("nctaid", offsetof(twin_argument, grid), 0) +
         "  mov.u32 %launchfit_n, %ctaid.x;\n" +
         divide("%launchfit_nctaid_x", 64, offsetof(twin_argument, inverse_of_grid_x),
                "%launchfit_ctaid_y", "%launchfit_ctaid_x") +
         (has_z ? "  mov.u32 %launchfit_n, %launchfit_ctaid_y;\n" + split_row()
                : "  mov.u32 %launchfit_ctaid_z, 0;\n");
}

std::string unfold_rows() {
  return load_sizes("nctaid", offsetof(twin_argument, grid), 1) +
         number_or_exit("%ctaid.z", "%nctaid.y", "%ctaid.y", offsetof(twin_argument, rows)) +
         split_row();
}

std::string join_parts() {
  return load("u32", "%launchfit_nctaid_x", offsetof(twin_argument, grid)) +
         load_sizes("ntid", offsetof(twin_argument, block), 0) +
         load("u32", "%launchfit_parts", offsetof(twin_argument, parts)) +
         "  mov.u32 %launchfit_n, %ctaid.x;\n" +
         divide("%launchfit_parts", 64, offsetof(twin_argument, inverse_of_parts),
                "%launchfit_ctaid_x", "%launchfit_part") +
         number_or_exit("%launchfit_part", "%ntid.x", "%tid.x", offsetof(twin_argument, threads)) +
         divide("%launchfit_ntid_x", 32, offsetof(twin_argument, inverse_of_block_x),
                "%launchfit_row", "%launchfit_tid_x") +
         "  mov.u32 %launchfit_n, %launchfit_row;\n" +
         divide("%launchfit_ntid_y", 32, offsetof(twin_argument, inverse_of_block_y),
                "%launchfit_tid_z", "%launchfit_tid_y");
}

}  // namespace

std::map<std::string, std::string> renumbered_registers(twin_spec::renumbering_type renumbering) {
  std::map<std::string, std::string> registers;
  for (const std::string name : {"tid", "ntid", "ctaid", "nctaid"}) {
    for (const char axis : {'x', 'y', 'z'}) {
      const bool is_of_grid = name.find("cta") != std::string::npos;
      const bool is_kept = renumbering == twin_spec::as_launched ||
                           (renumbering == twin_spec::folded && axis == 'x');
      if (renumbering == twin_spec::threads || (is_of_grid && !is_kept))
        registers['%' + name + '.' + axis] = "%launchfit_" + name + '_' + axis;
    }
  }
  return registers;
}

std::string prologue_for(twin_spec::renumbering_type renumbering) {
  if (renumbering == twin_spec::as_launched) return "";
  std::string code =
      "  .reg .pred %launchfit_is_spare;\n"
      "  .reg .b64 %launchfit_wide, %launchfit_inverse;\n"
      "  .reg .b32 %launchfit_n, %launchfit_a, %launchfit_b, %launchfit_parts, %launchfit_part, "
      "%launchfit_row";
  for (const auto& each : renumbered_registers(renumbering)) code += ", " + each.second;
  code += ";\n";
  if (renumbering == twin_spec::folded) return code + unfold_rows();
  if (renumbering == twin_spec::threads) return code + unfold_rows() + join_parts();
  return code + unflatten(renumbering == twin_spec::flat_3d);
}

}  // namespace cli::twins
