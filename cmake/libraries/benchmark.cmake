find_package(benchmark 1.6 QUIET)
if(benchmark_FOUND)
  target_link_libraries(launchfit_benchmark INTERFACE benchmark::benchmark)
else()
  launchfit_fetch(WANTED "Google Benchmark 1.6 (libbenchmark-dev)"
    DEBIAN b/benchmark/benchmark_1.7.1.orig.tar.gz
    SHA256 6430e4092653380d9dc4ccb45a1e2dc9259d581f4866dc0759713126056bc1d7)
  launchfit_build_project(benchmark BENCHMARK_ENABLE_TESTING=OFF BENCHMARK_ENABLE_WERROR=OFF
                          BENCHMARK_ENABLE_INSTALL=OFF CMAKE_UNITY_BUILD=OFF)
endif()
