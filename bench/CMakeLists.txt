launchfit_use(benchmark json)
find_package(Threads REQUIRED)

launchfit_executable(launchfit_bench STANDARD 14
  SOURCES harness/main.cpp harness/result_file.cpp harness/suites.cpp harness/gpu_timer.cu harness/memory_floor.cu
          suites/gemm.cu suites/gemm_error.cu suites/gemm_mma.cu suites/launch_cost.cu
          suites/launch_cost_header_only.cu suites/mapped_memory.cu suites/reductions.cu suites/upsample.cu
          suites/policies/textbook_kernels.cu suites/policies/vision_kernels.cu suites/policies/row_kernels.cu
          suites/policies/strided_kernels.cu suites/policies/held_out_kernels.cu
          suites/policies/policies.cpp suites/policies/sweep.cpp
  LINK launchfit::kernels launchfit::compiled launchfit_benchmark launchfit_json CUDA::cudart_static
       Threads::Threads ${CMAKE_DL_LIBS})
if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
  set_target_properties(launchfit_bench PROPERTIES CUDA_STANDARD 17)  # For CUB.
endif()
if(TARGET CUDA::cublas)
  target_compile_definitions(launchfit_bench PRIVATE LAUNCHFIT_WITH_CUBLAS)
  target_link_libraries(launchfit_bench PRIVATE CUDA::cublas)
endif()

if(TARGET launchfit_cli)
  launchfit_executable(launch_loop STANDARD 17 SOURCES suites/launch_loop.cpp LINK ${CMAKE_DL_LIBS})
endif()
