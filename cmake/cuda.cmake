# Sets launchfit_has_cuda. As a subproject, launchfit follows its parent and enables nothing.

set(launchfit_has_cuda FALSE)
if(NOT LAUNCHFIT_USE_CUDA)
  return()
endif()
if(NOT top_level)
  if(CMAKE_CUDA_COMPILER_LOADED)
    set(launchfit_has_cuda TRUE)
  endif()
  return()
endif()

# Toolkits are often installed without being put on the PATH.
if(NOT DEFINED ENV{CUDACXX})
  find_program(CMAKE_CUDA_COMPILER nvcc PATHS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda /opt/cuda
               PATH_SUFFIXES bin)
  if(NOT CMAKE_CUDA_COMPILER)
    message(STATUS "launchfit: no CUDA toolkit found; building only what needs none")
    return()
  endif()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(LAUNCHFIT_DETECT_ARCHITECTURES ON CACHE INTERNAL "")
endif()
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
set(launchfit_has_cuda TRUE)

# CMake's "native" needs 3.24, and fails on a machine without a GPU.
if(LAUNCHFIT_DETECT_ARCHITECTURES AND NOT CMAKE_CROSSCOMPILING)
  if(DEFINED LAUNCHFIT_LAST_ARCHITECTURES
     AND NOT CMAKE_CUDA_ARCHITECTURES STREQUAL LAUNCHFIT_LAST_ARCHITECTURES)
    set(LAUNCHFIT_DETECT_ARCHITECTURES OFF CACHE INTERNAL "")  # The user has since chosen.
  else()
    try_run(probe_status probe_built ${PROJECT_BINARY_DIR}/probe
            ${CMAKE_CURRENT_LIST_DIR}/list_architectures.cu RUN_OUTPUT_VARIABLE present)
    if(probe_built AND probe_status EQUAL 0 AND present MATCHES "^[0-9 ]+$")
      string(REGEX MATCHALL "[0-9]+" present "${present}")
      list(REMOVE_DUPLICATES present)
      set(CMAKE_CUDA_ARCHITECTURES "${present}" CACHE STRING "CUDA architectures" FORCE)
    endif()
    set(LAUNCHFIT_LAST_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}" CACHE INTERNAL "")
  endif()
endif()
message(STATUS "launchfit: CUDA ${CUDAToolkit_VERSION}, architectures ${CMAKE_CUDA_ARCHITECTURES}")
