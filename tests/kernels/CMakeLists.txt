launchfit_tests(kernels
  SOURCES built_for.cu gemm_arguments_test.cpp gemm_large_test.cpp gemm_long_test.cpp gemm_test.cpp
          upsample_arguments_test.cpp upsample_large_test.cu upsample_random_test.cpp
          upsample_values_test.cu
  LINK launchfit::kernels launchfit::compiled CUDA::cudart_static Threads::Threads)
launchfit_fresh_test(kernels same-bits LAUNCHFIT_LEARN=1)
get_target_property(hopper_flags launchfit_kernels LAUNCHFIT_HOPPER_FLAGS)
if(hopper_flags)
  target_compile_definitions(kernels_tests PRIVATE LAUNCHFIT_BUILT_FOR_SM_90A)
endif()
if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 11)
  target_sources(kernels_tests PRIVATE reduce_large_test.cpp reduce_test.cpp)
endif()
