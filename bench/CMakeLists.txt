launchfit_require(benchmark LAUNCHFIT_BUILD_BENCHMARKS)
launchfit_require(nlohmann_json LAUNCHFIT_BUILD_BENCHMARKS)
find_package(Threads REQUIRED)

launchfit_executable(launchfit_bench STANDARD 14
  SOURCES main.cpp result_file.cpp suites.cpp gpu_timer.cu memory_floor.cu
          gemm.cu gemm_error.cu gemm_mma.cu launch_cost.cu launch_cost_header_only.cu
          mapped_memory.cu reductions.cu upsample.cu
          policies/textbook_kernels.cu policies/vision_kernels.cu policies/row_kernels.cu
          policies/held_out_kernels.cu policies/policies.cpp policies/sweep.cpp
  LINK launchfit::kernels launchfit::compiled benchmark::benchmark nlohmann_json::nlohmann_json CUDA::cudart_static
       Threads::Threads ${CMAKE_DL_LIBS})
if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
  set_target_properties(launchfit_bench PROPERTIES CUDA_STANDARD 17)  # For CUB.
endif()
if(TARGET CUDA::cublas)
  target_compile_definitions(launchfit_bench PRIVATE LAUNCHFIT_WITH_CUBLAS)
  target_link_libraries(launchfit_bench PRIVATE CUDA::cublas)
endif()

if(TARGET launchfit_cli)
  launchfit_executable(launch_loop STANDARD 17 LINK ${CMAKE_DL_LIBS}
                       SOURCES launch_loop.cpp ${PROJECT_SOURCE_DIR}/src/preload/driver.cpp)
endif()
