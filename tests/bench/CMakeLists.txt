launchfit_tests(bench SOURCES power_mode_test.cpp)
if(TARGET launchfit_bench)
  launchfit_program_test(bench "an unknown profile is named" launchfit_bench
                         "Nearest: jetson-nano.*exit 1" --emulate=jetson-nanno)
  launchfit_program_test(bench "a file that cannot be written is named at once" launchfit_bench
                         "Cannot write no/folder.json.*exit 1" --out=no/folder.json)
  if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.5)
    set(confined "Confined to 2 SMs.*")
  endif()
  launchfit_program_test(bench "an emulated case is checked, timed and labelled" launchfit_bench
                         "${confined}emulated. gemm/float/1000x1001x999.*tflops.*Wrote.*exit 0"
                         --emulate=px2-igpu --out=emulated.json --benchmark_filter=float/1000x)
endif()
