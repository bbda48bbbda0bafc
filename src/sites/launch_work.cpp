#include "src/sites/launch_work.hpp"

#include "src/sites/launch_config.hpp"

namespace cli::sites {

namespace lf = launchfit;

namespace {

constexpr int max_modifiers = 64;

std::vector<term> arguments_of(term call) {
  std::vector<term> arguments;
  for (const node* each : call.syntax->child("arguments")->children())
    arguments.push_back(call.at(each));
  return arguments;
}

lf::axes axes_in(const node& expression) {
  lf::axes along;
  for (const node& each : expression) {
    if (!each.is("qualified_identifier") || !ends_with(name_in(each).scopes, {"axis"})) continue;
    const std::string_view letter = name_in(each).last;
    along = along | (letter == "x" ? lf::axis::x : letter == "y" ? lf::axis::y : lf::axis::z);
  }
  return along;
}

/// Null if `work` has none of that name.
const lf::detail::modifier* modifier_named(std::string_view name) {
  for (const lf::detail::modifier& each : lf::detail::modifiers) {
    if (each.name == name) return &each;
  }
  return nullptr;
}

/// The variants, if `kernel` is the member of a `first_fit({...})`.
std::vector<written_launch> variants_behind(term kernel, const names& scope) {
  if (!kernel.syntax->is("field_expression")) return {};
  const term choice = scope.origin_of(kernel.part("argument"));
  if (launchfit_function_of(*choice.syntax) != "first_fit" || arguments_of(choice).empty())
    return {};
  const term list = scope.origin_of(arguments_of(choice)[0]);
  std::vector<written_launch> variants;
  for (const node* each : list.syntax->children()) {
    const term variant = scope.origin_of(list.at(each));
    if (launchfit_function_of(*variant.syntax) != "variant" || arguments_of(variant).size() != 2)
      return {};
    variants.push_back(
        {arguments_of(variant)[0], written_work::from_expression(arguments_of(variant)[1], scope)});
  }
  return variants;
}

std::optional<term> item_at(std::optional<std::size_t> index, const std::vector<term>& items) {
  return index && *index < items.size() ? std::optional(items[*index]) : std::nullopt;
}

written_work work_given_to(const launcher& called, const placement& where) {
  const std::vector<term> given = arguments_of(where.call);
  if (called.block) {
    return written_work::from_configuration(item_at(called.grid, given).value_or(term()),
                                            given[*called.block],
                                            item_at(called.shared_bytes, given));
  }
  if (!called.configuration)
    return written_work::from_expression(where.call.part("function"), *where.scope);
  const auto member = [&, pointer = given[*called.configuration]](std::string_view name) {
    return member_of_config(pointer, name, *where.scope);
  };
  return written_work::from_configuration(member("gridDim").value_or(term()),
                                          member("blockDim").value_or(term()),
                                          member("dynamicSmemBytes"));
}

}  // namespace

written_work written_work::from_configuration(term grid, term block,
                                              std::optional<term> shared_bytes) {
  written_work work;
  work.grid_ = grid;
  work.opts_in_ = false;
  work.add("exact", role::block, {block});
  if (shared_bytes) work.add("shared", role::shared, {*shared_bytes});
  return work;
}

written_work written_work::from_expression(term work, const names& scope) {
  written_work made;
  made.read(work, scope, 0);
  return made;
}

void written_work::add(std::string_view name, role kind, const std::vector<term>& arguments) {
  steps_.push_back({name, sizes_.size(), arguments.size()});
  sizes_.insert(sizes_.end(), arguments.begin(), arguments.end());
  roles_.resize(sizes_.size(), kind);
}

void written_work::read(term work, const names& scope, int depth) {
  work = scope.origin_of(work);
  if (!work.syntax->is("call_expression") || depth == max_modifiers) {
    unreadable_ = work.syntax->text();
    return;
  }
  const std::vector<term> arguments = arguments_of(work);
  const std::string_view kind = launchfit_function_of(*work.syntax);
  const node& callee = *work.syntax->child("function");
  if (kind == "plan" && arguments.size() >= 2) {
    read(arguments[1], scope, depth + 1);
  } else if (is_among(kind, {"exact", "split"}) && arguments.size() >= 2) {
    add(kind, role::block, {arguments[1]});
    grid_ = arguments[0];
    if (arguments.size() > 2) split_axes_ = axes_in(*scope.origin_of(arguments[2]).syntax);
    if (split_axes_.empty()) unreadable_ = arguments[2].syntax->text();
  } else if (is_among(kind, {"cover", "strided", "blocks"})) {
    steps_.push_back({kind, 0, arguments.size()});
  } else if (callee.is("field_expression")) {
    read(work.at(callee.child("argument")), scope, depth + 1);
    const std::string_view name = callee.text_of("field");
    const lf::detail::modifier* const known = modifier_named(name);
    if (known == nullptr || known->role == role::opaque) {
      unreadable_ = name;
    } else if (known->role != role::nothing) {
      add(name, known->role, arguments);
    }
  } else {
    unreadable_ = work.syntax->text();
  }
}

lf::work written_work::with(const std::vector<lf::extents>& values, bool kernel_has_cluster) const {
  const bool has_cluster =
      kernel_has_cluster || std::any_of(steps_.begin(), steps_.end(),
                                        [](const step& each) { return each.name == "cluster"; });
  const lf::extents grid =
      has_cluster ? lf::extents(1680, 840, 840) : 1;  // Any cluster divides it.
  const step& start = steps_.front();
  lf::work work = start.name == "exact"    ? lf::exact(grid, values[0])
                  : start.name == "split"  ? lf::split(grid, values[0], split_axes_)
                  : start.name == "blocks" ? lf::blocks(grid)
                  : start.count == 1       ? lf::strided(1 << 24)
                  : start.count == 2       ? lf::strided(1 << 12, 1 << 12)
                                           : lf::strided(1 << 8, 1 << 8, 1 << 8);
  for (auto each = steps_.begin() + 1; each != steps_.end(); ++each) {
    lf::extents size = each->count == 1 ? values[each->first_size] : 1;
    for (std::size_t axis = 0; each->count > 1 && axis < std::min<std::size_t>(each->count, 3);
         ++axis)
      size.on(static_cast<int>(axis)) = values[each->first_size + axis].x;
    work = modifier_named(each->name)->apply(work, size);
  }
  return work;
}

std::vector<written_launch> launches_at(const site& at, const placement& where) {
  const term kernel = where.call.at(&at.kernel());
  if (at.chevrons != nullptr) {
    std::vector<term> parts;
    for (const node* each : at.chevrons->children()) parts.push_back(where.call.at(each));
    return {{kernel, written_work::from_configuration(parts[0], parts[1], item_at(2, parts))}};
  }
  if (at.through != nullptr) return {{kernel, work_given_to(*at.through, where)}};
  std::vector<written_launch> variants = variants_behind(kernel, *where.scope);
  if (!variants.empty()) return variants;
  return {{kernel, written_work::from_expression(arguments_of(where.call)[1], *where.scope)}};
}

}  // namespace cli::sites
