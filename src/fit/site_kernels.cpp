#include "src/fit/site_kernels.hpp"

namespace cli {

const launched_kernel& site_kernels::at(const sites::site& site, const sites::placement& where,
                                        sites::term kernel) {
  const auto key = std::make_tuple(&where, kernel.syntax, kernel.in);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  launched_kernel launched{sites::kernel_named(kernel, site, where)};
  if (!launched.is_pointer()) {
    launched.built = index_.named(launched.named);
    launched.proof = prover_.of(site, launched.named, launched.built);
  }
  return known_.emplace(key, std::move(launched)).first->second;
}

cause site_kernels::staleness_of(const launched_kernel& kernel, const sites::instantiation& built,
                                 const sites::placement& where) {
  const std::optional<sites::stale_binary> stale =
      staleness_.of(built, where.scope->in_unit(), kernel.proof.files);
  return stale ? cause{cause::stale_binary, {stale->binary, stale->newer_source}} : cause();
}

}  // namespace cli
