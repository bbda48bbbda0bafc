launchfit_tests(kernels
  SOURCES upsample_arguments_test.cpp upsample_large_test.cu upsample_random_test.cu
          upsample_values_test.cu
  LINK launchfit::kernels CUDA::cudart_static)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 11)
  target_sources(kernels_tests PRIVATE reduce_test.cu)
endif()
