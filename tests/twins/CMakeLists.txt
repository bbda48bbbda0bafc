if(NOT launchfit_has_cuda OR CUDAToolkit_VERSION VERSION_LESS 11)
  launchfit_missing_tests(twins "no nvcc 11 or later to build kernels with")
  return()
endif()

launchfit_nvcc(kernels.ptx kernels.cu -ptx -arch=sm_75 -lineinfo)
launchfit_nvcc(debug.ptx kernels.cu -ptx -arch=sm_75 -G)
launchfit_nvcc(kernels.fatbin kernels.cu -fatbin -gencode=arch=compute_80,code=sm_80
               -gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_75,code=compute_75)
launchfit_command_tests(twins twin_test.cpp kernels.ptx debug.ptx kernels.fatbin)
get_filename_component(toolkit "${CMAKE_CUDA_COMPILER}" DIRECTORY)
target_compile_definitions(twins_tests PRIVATE PTXAS="${toolkit}/ptxas")
