launchfit_require(benchmark libbenchmark-dev LAUNCHFIT_BUILD_BENCHMARKS)
find_package(Threads REQUIRED)

launchfit_executable(launchfit_bench STANDARD 14
  SOURCES main.cpp gpu_timer.cu launch_cost.cu
          policies/design_kernels.cu policies/policies.cpp policies/sweep.cpp
  LINK benchmark::benchmark CUDA::cudart_static Threads::Threads)
