launchfit_command_tests(code linker_log_test.cpp log_test.cpp)

if(NOT launchfit_has_cuda OR CUDAToolkit_VERSION VERSION_LESS 12)
  launchfit_missing_tests(code "no nvcc 12 or later to build binaries with")
  return()
endif()

# add_sample(file nvcc_option...) compiles `source`.
set(samples)
set(source sample_kernels.cu)
function(add_sample file)
  launchfit_nvcc(${file} ${source} ${ARGN})
  set(samples ${samples} ${file} PARENT_SCOPE)
endfunction()

set(sm_80 -gencode=arch=compute_80,code=sm_80)
add_sample(sample.o -c -Xcompiler=-fPIC ${sm_80} -gencode=arch=compute_90,code=sm_90
           -gencode=arch=compute_90,code=compute_90)
add_sample(sample.cubin -cubin -gencode=arch=compute_90a,code=sm_90a)
add_sample(sample.fatbin -fatbin ${sm_80})
add_sample(ptx_only.fatbin -fatbin -gencode=arch=compute_80,code=compute_80)
add_sample(sample.ptx -ptx -arch=sm_80)
add_sample(relocatable.o -dc ${sm_80})

set(source small_kernels.cu)
add_sample(lineinfo.o -c -lineinfo -DNAME=lineinfo -arch=sm_80)
add_sample(debug.o -c -G -DNAME=debug -arch=sm_80)
add_sample(compressed.o -c -Xfatbin=-compress-all -DNAME=compressed -arch=sm_80)
add_sample(compressed.fatbin -fatbin -Xfatbin=-compress-all -DNAME=compressed -arch=sm_80)
add_sample(lto.o -dc -DNAME=lto -gencode=arch=compute_80,code=lto_80)
add_sample(demands.cubin -cubin -DNAME=plain -arch=sm_90)
add_custom_command(OUTPUT flags.a
  COMMAND ${CMAKE_AR} rc flags.a lineinfo.o lto.o debug.o compressed.o
  DEPENDS lineinfo.o lto.o debug.o compressed.o)
add_custom_target(code_samples DEPENDS ${samples} flags.a)

foreach(type STATIC SHARED)
  add_library(code_sample_${type} ${type} ${CMAKE_CURRENT_BINARY_DIR}/sample.o)
  set_target_properties(code_sample_${type} PROPERTIES LINKER_LANGUAGE CXX OUTPUT_NAME sample)
  add_dependencies(code_sample_${type} code_samples)
  add_dependencies(code_tests code_sample_${type})
endforeach()
target_sources(code_tests PRIVATE binary_test.cpp fatbin_test.cpp package_test.cpp)
