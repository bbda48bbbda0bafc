launchfit_tests(run STANDARD 17 SOURCES passing_through_test.cpp LINK launchfit_command)
target_compile_definitions(run_tests PRIVATE BUILT_DATA="${CMAKE_CURRENT_BINARY_DIR}"
                                             PROGRAMS="$<TARGET_FILE_DIR:launchfit_cli>")
add_library(next_symbol MODULE next_symbol.cpp)
target_link_libraries(next_symbol PRIVATE ${CMAKE_DL_LIBS})
launchfit_executable(signal_counter STANDARD 17 SOURCES signal_counter.cpp)
add_dependencies(run_tests launchfit_cli next_symbol signal_counter)

if(NOT launchfit_has_cuda OR CUDAToolkit_VERSION VERSION_LESS 10)
  launchfit_missing_tests(run "no nvcc 10 or later to build kernels with")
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

target_sources(run_tests PRIVATE rescue_test.cpp surroundings_test.cpp)
add_dependencies(run_tests driver_user old_driver loader_plugin loader_user)

if(CUDAToolkit_VERSION VERSION_LESS 12)
  launchfit_missing_tests(run "no nvcc 12 or later to build the real launches with")
  return()
endif()
foreach(program real_launches real_launches_shared)
  launchfit_executable(${program} STANDARD 14 SOURCES real_launches.cu LINK Threads::Threads)
  target_compile_options(${program} PRIVATE -g)
  add_dependencies(run_tests ${program})
endforeach()
set_target_properties(real_launches_shared PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
target_compile_options(real_launches_shared PRIVATE --default-stream=per-thread)
target_sources(run_tests PRIVATE gpu_test.cpp)
