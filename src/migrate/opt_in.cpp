#include "src/migrate/opt_in.hpp"

#include "src/migrate/kernel_call.hpp"
#include "src/sites/launch_work.hpp"

namespace cli::migrate {
namespace {

using sites::node;

std::string kernel_as_pointer(const sites::site& at, const sites::placement& where,
                              site_kernels& kernels) {
  const node& name = at.kernel();
  const launched_kernel& kernel = kernels.at(at, where, where.call.at(&name));
  std::vector<edit> edits;
  if (at.chevrons != nullptr)
    edits = edits_to_name(name, spell_out(at, where, kernel.named, kernel.built));
  for (edit& each : edits) each.from = each.to -= name.from;
  return edited(std::string(name.text()), edits);
}

/// The site's own words for them if they are a constant, since a limit that varied could be too
/// low for another site.
std::string bytes_at(const sites::site& at, const sites::placement& where, std::int64_t most) {
  const sites::written_work work = sites::launches_at(at, where).at(0).work;
  const sites::term bytes = work.sizes().back();
  const bool is_at_hand = bytes.syntax != nullptr && at.call->holds(*bytes.syntax);
  return is_at_hand && sites::evaluator(*where.scope, where.call).value_of(bytes).x().least ==
                           static_cast<double>(most)
             ? std::string(bytes.syntax->text())
             : std::to_string(most);
}

}  // namespace

std::vector<edit> opt_in_before(const sites::site& at, std::int64_t bytes, site_kernels& kernels) {
  std::set<std::string> calls;
  for (const sites::placement& where : at.placements) {
    calls.insert("cudaFuncSetAttribute(" + kernel_as_pointer(at, where, kernels) +
                 ", cudaFuncAttributeMaxDynamicSharedMemorySize, " + bytes_at(at, where, bytes) +
                 ")");
  }
  if (calls.size() != 1)
    throw cannot_rewrite(
        "It lacks an opt-in to shared memory, which differs for each of its uses.");

  const node* const statement =
      at.call->inside({"expression_statement", "declaration", "return_statement"});
  const std::string& text = at.file->text();
  if (statement != nullptr && statement->parent->is("compound_statement") &&
      at.call->inside({"preproc_arg"}) == nullptr) {
    const std::size_t line = text.rfind('\n', statement->from) + 1;
    const std::string before = text.substr(line, statement->from - line);
    const std::string gap = trimmed(before).empty() ? line_end_of(text) + before : " ";
    return {{statement->from, statement->from, *calls.begin() + ';' + gap}};
  }
  return {{at.call->from, at.call->from, "((void)" + *calls.begin() + ", "},
          {at.call->to, at.call->to, ")"}};
}

}  // namespace cli::migrate
