// The library and the test-only driver are both compiled against our copy, so this holds both.
#include "src/preload/cuda.hpp"
#include "tests/preload/driver_interface.hpp"
#include "tests/support/catch.hpp"

#define CONSTANT(name) {#name, number_of(name)},
#define FUNCTION(name) {#name, signature_of(static_cast<decltype(&(name))>(nullptr))},

TEST_CASE("our copy of cuda.h has the real one's constants, signatures and layouts") {
  using namespace preload;  // NOLINT(google-build-using-namespace): the list has bare names.
  const driver_interface ours{
#include "cuda_names.inc"
      {"attribute", layout_of(sizeof(launch_attribute), offsetof(launch_attribute, id),
                              offsetof(launch_attribute, value))},
      {"config", layout_of(sizeof(launch_config), offsetof(launch_config, grid),
                           offsetof(launch_config, block), offsetof(launch_config, shared_bytes),
                           offsetof(launch_config, stream), offsetof(launch_config, attributes),
                           offsetof(launch_config, attribute_count))},
      {"node",
       layout_of(sizeof(kernel_node), offsetof(kernel_node, function), offsetof(kernel_node, grid),
                 offsetof(kernel_node, block), offsetof(kernel_node, shared_bytes),
                 offsetof(kernel_node, arguments), offsetof(kernel_node, extra))},
      {"node v2",
       layout_of(sizeof(kernel_node_v2), offsetof(kernel_node_v2, launch),
                 offsetof(kernel_node_v2, library_kernel), offsetof(kernel_node_v2, context))},
      {"node v3",
       layout_of(sizeof(kernel_node_v2), offsetof(kernel_node_v2, launch),
                 offsetof(kernel_node_v2, library_kernel), offsetof(kernel_node_v2, context))},
      {"any node",
       layout_of(sizeof(any_node), offsetof(any_node, type), offsetof(any_node, kernel))},
  };
  REQUIRE(
      (ours.count("CU_FUNC_ATTRIBUTE_NUM_REGS") == 1 && ours.count("cuLaunchKernel_ptsz") == 1));
  for (const auto& [name, real] : interface_of_real_header()) {
    INFO(name);
    CHECK(ours.at(name) == real);
  }
}
