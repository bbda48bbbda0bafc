launchfit_command_tests(preload decision_test.cpp ${PROJECT_SOURCE_DIR}/src/preload/decision.cpp)
add_library(next_symbol MODULE next_symbol.cpp)
target_link_libraries(next_symbol PRIVATE ${CMAKE_DL_LIBS})

if(NOT launchfit_has_cuda OR CUDAToolkit_VERSION VERSION_LESS 10)
  launchfit_missing_tests(preload "no nvcc 10 or later to build kernels with")
  return()
endif()

foreach(driver new_driver old_driver)
  add_library(${driver} SHARED fake_driver.cpp)
  target_include_directories(${driver} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${driver} PRIVATE launchfit::launchfit)
  # As the real one, it gives out its own functions and not those that stand in for them.
  target_link_options(${driver} PRIVATE LINKER:-Bsymbolic)
  launchfit_configure(${driver} 17)
  set_target_properties(${driver} PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${driver})
endforeach()
target_compile_definitions(old_driver PRIVATE OLD_DRIVER)

launchfit_nvcc(kernels.cubin kernels.cu -cubin -arch=sm_75)
launchfit_nvcc(kernels.fatbin kernels.cu -fatbin -arch=sm_75)
launchfit_nvcc(kernels.ptx kernels.cu -ptx -arch=sm_75)
launchfit_nvcc(kernels.o kernels.cu -c -Xcompiler=-fPIC -arch=sm_75)
launchfit_nvcc(namesake.cubin kernels.cu -cubin -arch=sm_75 -DNAMESAKE)
launchfit_nvcc(kernels.so kernels.cu -shared -Xcompiler=-fPIC -arch=sm_75)
launchfit_nvcc(namesake.so kernels.cu -shared -Xcompiler=-fPIC -arch=sm_75 -DNAMESAKE)
launchfit_nvcc(namesake.ptx kernels.cu -ptx -arch=sm_75 -DNAMESAKE)
get_filename_component(toolkit "${CMAKE_CUDA_COMPILER}" DIRECTORY)
add_custom_command(OUTPUT mixed.fatbin DEPENDS kernels.cubin namesake.ptx
  COMMAND ${toolkit}/fatbinary --create=mixed.fatbin -64 --image3=kind=elf,sm=75,file=kernels.cubin
          --image3=kind=ptx,sm=75,file=namesake.ptx)

launchfit_executable(driver_user STANDARD 17 LINK new_driver CUDA::cudart_static ${CMAKE_DL_LIBS}
  SOURCES driver_user.cpp kernels.o kernels.cubin kernels.fatbin kernels.ptx namesake.cubin mixed.fatbin
          kernels.so namesake.so)
target_compile_options(driver_user PRIVATE -g1)
target_link_options(driver_user PRIVATE LINKER:--enable-new-dtags) # So that LD_LIBRARY_PATH wins.

add_library(loader_plugin MODULE loader_plugin.cpp)
target_include_directories(loader_plugin PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(loader_plugin PRIVATE new_driver launchfit::launchfit)
launchfit_configure(loader_plugin 17)
launchfit_executable(loader_user STANDARD 17 SOURCES loader_user.cpp LINK Threads::Threads ${CMAKE_DL_LIBS})

target_sources(preload_tests PRIVATE remedies_test.cpp rescue_test.cpp surroundings_test.cpp)
add_dependencies(driver_user old_driver)
add_dependencies(preload_tests driver_user loader_plugin loader_user)

if(CUDAToolkit_VERSION VERSION_LESS 12.8)
  launchfit_missing_tests(preload "no cuda.h of 12.8 or later to hold our copy to")
  return()
endif()
# Every constant and function of our copy of cuda.h, as lists for the two files that compare them.
set(declarations)
foreach(part driver/device_attributes.hpp preload/cuda.hpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${part})
  file(READ ${PROJECT_SOURCE_DIR}/src/${part} text)
  string(APPEND declarations "${text}")
endforeach()
string(REGEX MATCHALL " CU(DA)?_[A-Z0-9_]+ =" constants "${declarations}")
string(REGEX MATCHALL " cu[A-Z][A-Za-z0-9_]+" functions "${declarations}")
if(CUDAToolkit_VERSION VERSION_LESS 13.2)
  list(REMOVE_ITEM functions " cuGraphNodeGetParams")
endif()
list(TRANSFORM constants REPLACE " (.*) =" "CONSTANT(\\1)")
list(TRANSFORM functions REPLACE " (.*)" "FUNCTION(\\1)")
string(JOIN "\n" names ${constants} ${functions})
file(GENERATE OUTPUT cuda_names.inc CONTENT "${names}\n")
target_sources(preload_tests PRIVATE cuda_copy_test.cpp real_cuda.cpp)
set_source_files_properties(real_cuda.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(preload_tests SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${CUDAToolkit_INCLUDE_DIRS})
