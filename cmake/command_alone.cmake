# For `cmake -C`: builds the command, and nothing that needs a CUDA toolkit.
foreach(option USE_CUDA BUILD_EXAMPLES BUILD_TESTS BUILD_BENCHMARKS)
  set(LAUNCHFIT_${option} OFF CACHE BOOL "")
endforeach()
