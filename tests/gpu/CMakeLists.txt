# These need a toolkit that has clusters, green contexts and NVRTC.
set(newer_tests)
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.5 AND TARGET CUDA::nvrtc)
  set(newer_tests limits_test.cu loaded_kernels_test.cu modes_test.cu)
endif()
launchfit_tests(gpu
  SOURCES coverage_test.cu occupancy_test.cu process_test.cu resources_test.cu tune_test.cu
          build_modes_test.cu debug_build.cu per_thread_stream.cu
          checks_test.cu learning_test.cu planted_faults_test.cu split_test.cu verify_test.cu versions_test.cpp
          ${newer_tests}
  LINK launchfit::kernels launchfit::compiled Threads::Threads ${CMAKE_DL_LIBS} gpu_foreign_code)
set_source_files_properties(debug_build.cu PROPERTIES COMPILE_OPTIONS -G)
set_source_files_properties(per_thread_stream.cu PROPERTIES
  COMPILE_OPTIONS "--default-stream=per-thread;-Xcompiler=-fno-exceptions")

# Machine code without PTX, for an architecture that none of this build's GPUs can run.
# Every toolkit from 9.2 to 12 knows sm_60 and sm_70, and CUDA 13 starts at sm_75.
set(foreign_architectures 60 70)
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 13)
  set(foreign_architectures 75 80)
endif()
list(GET foreign_architectures 0 foreign)
string(SUBSTRING ${foreign} 0 1 foreign_major)
if(CMAKE_CUDA_ARCHITECTURES MATCHES "(^|;)${foreign_major}")
  list(GET foreign_architectures 1 foreign)
endif()
add_library(gpu_foreign_code STATIC foreign_code.cu)
set_target_properties(gpu_foreign_code PROPERTIES CUDA_ARCHITECTURES ${foreign}-real)
target_compile_options(gpu_foreign_code PRIVATE -Wno-deprecated-gpu-targets)
launchfit_configure(gpu_foreign_code 14)

# Shared objects with their own copies of launchfit and cudart. One claims to be a later release.
file(READ ${PROJECT_SOURCE_DIR}/include/launchfit/model/config.hpp config)
string(REGEX REPLACE "(define LAUNCHFIT_VERSION_MAJOR) [0-9]+" "\\1 99" config "${config}")
file(GENERATE OUTPUT later/launchfit/model/config.hpp CONTENT "${config}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             ${PROJECT_SOURCE_DIR}/include/launchfit/model/config.hpp)
foreach(plugin gpu_plugin gpu_later_plugin)
  add_library(${plugin} MODULE plugin.cu)
  target_link_libraries(${plugin} PRIVATE launchfit::launchfit ${CMAKE_DL_LIBS})
  set_target_properties(${plugin} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  launchfit_configure(${plugin} 14)
  add_dependencies(gpu_tests ${plugin})
endforeach()
target_include_directories(gpu_later_plugin BEFORE PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/later)
set_target_properties(gpu_later_plugin PROPERTIES CUDA_RUNTIME_LIBRARY None)
target_link_libraries(gpu_later_plugin PRIVATE CUDA::cudart)
set_target_properties(gpu_tests PROPERTIES BUILD_RPATH "$ORIGIN;${CUDAToolkit_LIBRARY_DIR}")

if(newer_tests)
  target_link_libraries(gpu_tests PRIVATE CUDA::nvrtc)
  set_target_properties(gpu_tests PROPERTIES CUDA_STANDARD 17)  # For cooperative_groups.h.
  launchfit_fresh_test(gpu cache-preference)
  launchfit_fresh_test(gpu stack)
  # It takes nearly all of the GPU's memory, which would starve any test beside it.
  set_tests_properties("gpu: stack" PROPERTIES RUN_SERIAL ON)
else()
  launchfit_missing_tests(gpu "launch modes and loaded kernels need CUDA 12.5 with NVRTC")
endif()

if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 10.1)
  launchfit_fresh_test(gpu first-call-in-capture)
else()
  launchfit_missing_tests(gpu "graph capture needs CUDA 10.1")
endif()
launchfit_fresh_test(gpu fork)
launchfit_fresh_test(gpu sticky-fault)
launchfit_fresh_test(gpu two-releases)
launchfit_fresh_test(gpu reloaded-plugin)
launchfit_fresh_test(gpu checked LAUNCHFIT_CHECK=1)
launchfit_fresh_test(gpu checked-fault LAUNCHFIT_CHECK=1)
launchfit_fresh_test(gpu learning LAUNCHFIT_LEARN=1)
launchfit_fresh_test(gpu first-search LAUNCHFIT_LEARN=1)
# A search keeps the usual shape if other processes disturb its times.
set_tests_properties("gpu: learning" "gpu: first-search" PROPERTIES RUN_SERIAL ON)
launchfit_fresh_test(gpu small-shared-array)
foreach(library cuBLAS cuDNN NCCL)
  launchfit_fresh_test(gpu loaded-${library})
endforeach()
