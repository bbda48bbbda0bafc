# The kernels compiled as C++, and run thread by thread behind the test-only runtime. This
# checks their indexing and synchronisation against our reading of the PTX manual, not against a GPU.
if(CUDAToolkit_VERSION VERSION_LESS 12.5)
  launchfit_missing_tests(simulated "the test-only runtime needs the headers of CUDA 12.5 or later")
  return()
endif()

set(kernels ${PROJECT_SOURCE_DIR}/kernels)
set(as_cpp matrix_kernels.cpp reduction_kernels.cpp resampling_kernels.cpp)
launchfit_tests(simulated
  SOURCES choice_test.cpp fibre.cpp scheduler.cpp scratch.cpp tma.cpp ${as_cpp}
          ../kernels/gemm_test.cpp ../kernels/reduce_test.cpp ../kernels/upsample_random_test.cpp
          ${kernels}/gemm/arguments.cpp ${kernels}/gemm/gemm.cpp ${kernels}/gemm/tune.cpp
          ${kernels}/upsample/arguments.cpp
  LINK fake_cuda launchfit::compiled)
target_include_directories(simulated_tests BEFORE PRIVATE replacements)
target_include_directories(simulated_tests PRIVATE ${PROJECT_SOURCE_DIR}/kernels/include)
target_compile_options(simulated_tests PRIVATE -O1)
set_source_files_properties(${as_cpp} scheduler.cpp PROPERTIES
  COMPILE_OPTIONS "-O2;-fno-strict-aliasing;-Wno-psabi;-Wno-uninitialized;-Wno-unknown-pragmas")

foreach(profile px2-igpu jetson-agx-xavier t4 jetson-agx-orin rtx-4090)
  add_test(NAME "simulated: the choice on ${profile}" COMMAND simulated_tests "[choice]")
  set_tests_properties("simulated: the choice on ${profile}" PROPERTIES
    LABELS simulated ENVIRONMENT FAKE_LAUNCHFIT_EMULATE=${profile})
endforeach()
# One SM gets tall strips, and less shared memory than a long row needs.
foreach(tag resample reduce)
  add_test(NAME "simulated: ${tag} on jetson-nano" COMMAND simulated_tests "[${tag}]")
  set_tests_properties("simulated: ${tag} on jetson-nano" PROPERTIES
    LABELS simulated ENVIRONMENT FAKE_LAUNCHFIT_EMULATE=jetson-nano)
endforeach()
launchfit_fresh_test(simulated released-tuning FAKE_LAUNCHFIT_TUNING_FILE=simulated-0.1.0.tuning)
launchfit_fresh_test(simulated tuned FAKE_LAUNCHFIT_TUNING_FILE=simulated.tuning)
launchfit_fresh_test(simulated without-sm-90a)

# gcc 12 crashes on load_elements in that pass.
target_compile_options(simulated_tests PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-sra>)
