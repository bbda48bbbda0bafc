launchfit_tests(model SOURCES modifiers_test.cpp)
target_compile_definitions(model_tests PRIVATE WORK_HEADER="${PROJECT_SOURCE_DIR}/include/launchfit/model/work.hpp")

# The oracle has the fields that it needs from CUDA 12 on.
if(launchfit_has_cuda AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12)
  target_sources(model_tests PRIVATE occupancy_test.cpp)
  target_include_directories(model_tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
else()
  launchfit_missing_tests(model "no cuda_occupancy.h from CUDA 12 or later to compare with")
endif()
