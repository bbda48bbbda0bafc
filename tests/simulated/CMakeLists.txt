# The matrix kernels compiled as C++, and run thread by thread behind the test-only runtime. This
# checks their indexing and synchronisation against our reading of the PTX manual, not against a GPU.
if(CUDAToolkit_VERSION VERSION_LESS 12.5)
  launchfit_missing_tests(simulated "the test-only runtime needs the headers of CUDA 12.5 or later")
  return()
endif()

set(gemm ${PROJECT_SOURCE_DIR}/kernels/gemm)
launchfit_tests(simulated
  SOURCES choice_test.cpp copy_engine.cpp kernels.cpp scheduler.cpp ../kernels/gemm_test.cpp
          ${gemm}/arguments.cpp ${gemm}/gemm.cpp ${gemm}/tune.cpp
  LINK fake_cuda launchfit::compiled)
target_include_directories(simulated_tests BEFORE PRIVATE replacements)
target_include_directories(simulated_tests PRIVATE ${PROJECT_SOURCE_DIR}/kernels/include)
target_compile_options(simulated_tests PRIVATE -O1)
set_source_files_properties(kernels.cpp PROPERTIES
  COMPILE_OPTIONS "-O2;-fno-strict-aliasing;-Wno-psabi;-Wno-unknown-pragmas")

foreach(profile px2-igpu jetson-agx-xavier t4 jetson-agx-orin rtx-4090)
  add_test(NAME "simulated: the choice on ${profile}" COMMAND simulated_tests "[choice]")
  set_tests_properties("simulated: the choice on ${profile}" PROPERTIES
    LABELS simulated ENVIRONMENT FAKE_LAUNCHFIT_EMULATE=${profile})
endforeach()
launchfit_fresh_test(simulated tuned FAKE_LAUNCHFIT_TUNING_FILE=simulated.tuning)
launchfit_fresh_test(simulated without-sm-90a)
