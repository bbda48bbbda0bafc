launchfit_require(benchmark libbenchmark-dev LAUNCHFIT_BUILD_BENCHMARKS)
find_package(Threads REQUIRED)

launchfit_executable(launchfit_bench STANDARD 14
  SOURCES main.cpp gpu_timer.cu launch_cost.cu memory_floor.cpp upsample.cu
          policies/design_kernels.cu policies/held_out_kernels.cu policies/policies.cpp policies/sweep.cpp
  LINK launchfit::kernels benchmark::benchmark CUDA::cudart_static Threads::Threads)
