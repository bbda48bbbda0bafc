launchfit_tests(gpu
  SOURCES coverage_test.cu occupancy_test.cu process_test.cu resources_test.cu
          build_modes_test.cu debug_build.cu per_thread_stream.cu
  LINK launchfit::kernels Threads::Threads ${CMAKE_DL_LIBS} gpu_foreign_code)
set_source_files_properties(debug_build.cu PROPERTIES COMPILE_OPTIONS -G)
set_source_files_properties(per_thread_stream.cu PROPERTIES
  COMPILE_OPTIONS "--default-stream=per-thread;-Xcompiler=-fno-exceptions")

# Machine code without PTX, for an architecture that none of this build's GPUs can run.
add_library(gpu_foreign_code STATIC foreign_code.cu)
if(CMAKE_CUDA_ARCHITECTURES MATCHES "(^|;)7")
  set_target_properties(gpu_foreign_code PROPERTIES CUDA_ARCHITECTURES 80-real)
else()
  set_target_properties(gpu_foreign_code PROPERTIES CUDA_ARCHITECTURES 75-real)
endif()
launchfit_configure(gpu_foreign_code 14)

# A shared object with its own copy of launchfit and of cudart.
add_library(gpu_plugin MODULE plugin.cu)
target_link_libraries(gpu_plugin PRIVATE launchfit::launchfit)
set_target_properties(gpu_plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
launchfit_configure(gpu_plugin 14)
add_dependencies(gpu_tests gpu_plugin)
set_target_properties(gpu_tests PROPERTIES BUILD_RPATH $ORIGIN)

launchfit_fresh_test(gpu first-call-in-capture)
launchfit_fresh_test(gpu fork)
launchfit_fresh_test(gpu sticky-fault)
