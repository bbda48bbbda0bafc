# Each `name = words` in sources.ini becomes a variable.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS sources.ini)
file(STRINGS sources.ini settings REGEX "^[a-z_]+ = ")
foreach(setting IN LISTS settings)
  string(REGEX MATCH "^([a-z_]+) = (.*)" setting "${setting}")
  separate_arguments(${CMAKE_MATCH_1} UNIX_COMMAND "${CMAKE_MATCH_2}")
endforeach()

function(add_kernels target type)
  add_library(${target} ${type} ${ARGN})
  target_link_libraries(${target} PUBLIC launchfit::launchfit)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    PRIVATE ${PROJECT_SOURCE_DIR})
  launchfit_configure_library(${target})
endfunction()

# The demo links this part alone, and so spares a board the rest.
add_kernels(launchfit_upsample OBJECT ${upsample})
add_kernels(launchfit_kernels STATIC ${gemm} ${gemm_tuning}
            $<TARGET_OBJECTS:launchfit_upsample> $<TARGET_OBJECTS:launchfit_runtime>)
add_library(launchfit::kernels ALIAS launchfit_kernels)
set_target_properties(launchfit_kernels PROPERTIES EXPORT_NAME kernels)

# CUB comes with CUDA 11 and later, and sets the standard for the code that uses it.
if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 11)
  target_sources(launchfit_kernels PRIVATE ${reduce})
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
    set_target_properties(launchfit_kernels PROPERTIES CUDA_STANDARD 17)
  endif()
endif()

if(CMAKE_CUDA_COMPILER_ID STREQUAL NVIDIA
   AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL hopper_min_cuda
   AND (NOT CMAKE_CUDA_ARCHITECTURES OR CMAKE_CUDA_ARCHITECTURES MATCHES "90|native|all"))
  set_source_files_properties(${hopper_source} PROPERTIES COMPILE_OPTIONS ${hopper_flag})
  set_target_properties(launchfit_kernels PROPERTIES LAUNCHFIT_HOPPER_FLAGS ${hopper_flag})
endif()
