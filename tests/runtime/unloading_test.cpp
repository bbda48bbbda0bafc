#include <dlfcn.h>

#include "tests/runtime/harness.hpp"

TEST_CASE("a kernel that is loaded at an unloaded one's address gets its own figures") {
  fake::start_on(fake::px2_integrated);
  const void* first_address = nullptr;
  for (const int registers : {16, 40, 40, 16}) {
    void* const plugin = dlopen(PLUGIN, RTLD_NOW);
    REQUIRE(plugin != nullptr);
    const void* const kernel = dlsym(plugin, "stub");
    if (first_address == nullptr) first_address = kernel;
    if (kernel != first_address && skipped("the library was loaded elsewhere")) return;
    fake::kernel_info info;
    info.resources.registers = registers;
    fake::add_kernel(kernel, info);

    CHECK(lf::max_block(kernel) == (registers == 16 ? 1024 : 768));
    const int queries = fake::self().queries;
    require_ok(lf::try_launch(kernel, lf::split(4, 1024), nullptr));
    CHECK(fake::self().queries == queries);
    REQUIRE(dlclose(plugin) == 0);
  }
}
