add_library(launchfit_kernels STATIC
  gemm/arguments.cpp gemm/gemm.cpp gemm/hopper.cu gemm/register_tiled.cu gemm/tensor_core.cu
  gemm/tune.cpp upsample/arguments.cpp upsample/upsample.cu)
add_library(launchfit::kernels ALIAS launchfit_kernels)
target_link_libraries(launchfit_kernels PUBLIC launchfit::launchfit)
target_include_directories(launchfit_kernels
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(launchfit_kernels SYSTEM PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES}>")
set_target_properties(launchfit_kernels PROPERTIES
  EXPORT_NAME kernels
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  CUDA_VISIBILITY_PRESET hidden)
launchfit_configure(launchfit_kernels 14)

# CUB comes with CUDA 11 and later, and sets the standard for the code that uses it.
if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 11)
  target_sources(launchfit_kernels PRIVATE reduce/reduce.cu)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
    set_target_properties(launchfit_kernels PROPERTIES CUDA_STANDARD 17)
  endif()
endif()

# wgmma exists only in sm_90a code. A build that may be for sm_90 gets it on top of its own.
if(CMAKE_CUDA_COMPILER_ID STREQUAL NVIDIA AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.5
   AND (NOT CMAKE_CUDA_ARCHITECTURES OR CMAKE_CUDA_ARCHITECTURES MATCHES "90|native|all"))
  set(hopper_flags -gencode=arch=compute_90a,code=sm_90a)
  set_source_files_properties(gemm/hopper.cu PROPERTIES COMPILE_OPTIONS ${hopper_flags})
  set_target_properties(launchfit_kernels PROPERTIES LAUNCHFIT_HOPPER_FLAGS ${hopper_flags})
endif()

# A parent project that uses only the headers does not pay for compiling these.
if(NOT top_level AND NOT LAUNCHFIT_INSTALL)
  set_target_properties(launchfit_kernels PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
