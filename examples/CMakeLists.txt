add_subdirectory(demo)
launchfit_executable(example_will_it_fit STANDARD 14 SOURCES topics/will_it_fit.cpp)
if(NOT launchfit_has_cuda)
  return()
endif()

launchfit_executable(example_minimal STANDARD 14 SOURCES minimal/main.cu LINK launchfit::compiled)
foreach(topic learning row_sums variants verify)
  launchfit_executable(example_${topic} STANDARD 14 SOURCES topics/${topic}.cu LINK launchfit::compiled)
endforeach()
launchfit_executable(unmodified STANDARD 14 SOURCES unmodified.cu)
launchfit_executable(tune_bert STANDARD 14 SOURCES tune_bert.cpp
                     LINK launchfit::kernels launchfit::compiled CUDA::cudart_static)
if(TARGET CUDA::cusolver)
  launchfit_executable(matrix_inverse STANDARD 14 SOURCES matrix_inverse.cpp
                       LINK launchfit::kernels launchfit::compiled CUDA::cusolver CUDA::cudart_static)
else()
  message(STATUS "launchfit: cuSOLVER not found; not building the matrix_inverse example")
endif()
