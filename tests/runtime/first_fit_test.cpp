#include "tests/runtime/harness.hpp"

namespace {

template <int Tile>
void tiled(int* ran) {
  *ran = Tile;
}

template <int Tile>
auto tile_variant() {
  return lf::variant(tiled<Tile>, lf::blocks(8).block(256).shared(Tile * Tile * 8));
}

}  // namespace

TEST_CASE("first_fit takes the first variant that this GPU can hold") {
  fake::add_function(tiled<128>);
  fake::add_function(tiled<64>);
  for (const int device : {fake::h100, fake::px2_integrated}) {
    fake::start_on(device);
    const auto choice = lf::first_fit({tile_variant<128>(), tile_variant<64>()});
    int ran = 0;
    lf::launch(choice.kernel, choice.plan, nullptr, &ran);
    CHECK(choice.index == (device == fake::h100 ? 0 : 1));
    CHECK(ran == (device == fake::h100 ? 128 : 64));
  }
}

TEST_CASE("first_fit passes over a variant that is compiled out, or has no code") {
  fake::start_on(fake::h100);
  fake::kernel_info old_code;
  old_code.resources.compiled_sm = 75;
  fake::kernel_info no_code;
  no_code.gpu_without_code = fake::h100;
  const std::vector<lf::kernel_variant<const void*>> variants{
      {fake::new_kernel(old_code), lf::cover(1).requires_sm(80)},
      {fake::new_kernel(16), lf::cover(1).requires_sm(100)},
      {fake::new_kernel(no_code), lf::cover(1)},
      {fake::new_kernel(16), lf::cover(1).requires_sm(90)}};
  CHECK(lf::first_fit(variants).index == 3);
  CHECK(cudaPeekAtLastError() == cudaSuccess);
}

TEST_CASE("when no variant fits, the message gives each one's refusal") {
  fake::start_on(fake::px2_integrated);
  const void* const kernel = fake::new_kernel(40);
  check_refused(lf::try_first_fit({lf::variant(kernel, lf::cover(1).shared(65536).named("big")),
                                   lf::variant(kernel, lf::exact(1, 1024).named("wide"))}),
                lf::reason::no_variant, {"Variant 0: big", "65536", "Variant 1: wide", "40960"});
  check_refused(lf::try_first_fit(std::vector<lf::kernel_variant<const void*>>{}),
                lf::reason::no_variant);
}

TEST_CASE("first_fit does not hide malformed work behind a later variant") {
  fake::start_on(0);
  const void* const kernel = fake::new_kernel(16);
  check_refused(
      lf::try_first_fit({lf::variant(kernel, lf::cover(-1)), lf::variant(kernel, lf::cover(1))}),
      lf::reason::invalid_work);
}
