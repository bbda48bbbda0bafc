# A program that was written against a release, and a file that it wrote with that release. Neither
# may be edited to make it pass.
if(NOT TARGET fake_cuda)
  launchfit_missing_tests(released "the test-only runtime needs the headers of CUDA 12.5 or later")
  return()
endif()

foreach(group released released_compiled)
  launchfit_tests(${group} SOURCES 0.1.0_test.cpp LINK fake_cuda)
  launchfit_fresh_test(${group} opens-0.1.0
                       FAKE_LAUNCHFIT_TUNING_FILE=${CMAKE_CURRENT_SOURCE_DIR}/0.1.0.tuning)
endforeach()
target_compile_options(released_tests PRIVATE -ULAUNCHFIT_COMPILED)
