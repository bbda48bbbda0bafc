if(GROUP MATCHES "^(gpu|kernels)$" AND "$ENV{LAUNCHFIT_REQUIRE_GPU}" STREQUAL "1")
  message(FATAL_ERROR "LAUNCHFIT_REQUIRE_GPU=1, and there is ${WHY}.")
endif()
message("SKIPPED: ${WHY}")
