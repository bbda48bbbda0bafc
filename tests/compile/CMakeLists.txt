# Mistakes that the compiler must catch, with our words and in few lines.
function(add_mistake name expected)
  set(includes ${PROJECT_SOURCE_DIR}/include ${CUDAToolkit_INCLUDE_DIRS})
  list(TRANSFORM includes PREPEND -I)
  set(command ${CMAKE_CXX_COMPILER} -std=c++14 -c -o /dev/null -Werror -DLAUNCHFIT_COMPILED ${includes} -D${name} ${ARGN}
              ${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp)
  add_test(NAME "compile: ${name}"
           COMMAND ${CMAKE_COMMAND} "-DCOMPILE=${command}" "-DEXPECTED=${expected}"
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/expect_error.cmake)
  set_tests_properties("compile: ${name}" PROPERTIES LABELS compile)
endfunction()

add_mistake(TOO_FEW_ARGUMENTS "launchfit: the number of arguments")
add_mistake(TOO_MANY_ARGUMENTS "launchfit: the number of arguments")
add_mistake(WRONG_ARGUMENT_TYPE "wrong_argument<2, double ?\\*, float ?\\*>")
add_mistake(NUMBER_FOR_WORK "launchfit: the second argument is a work")
add_mistake(DRIVER_HANDLE_WITHOUT_ITS_HEADER "include <launchfit/driver.hpp>")
# An old gcc stops at its own one line, before it reaches ours.
set(unresolved "spell_out_the_kernels_template_arguments_or_cast_it|launchfit: write")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 9)
  string(APPEND unresolved "|no contextual type information")
endif()
add_mistake(MISSING_TEMPLATE_ARGUMENT "${unresolved}")
add_mistake(OVERLOADED_KERNEL "${unresolved}")
add_mistake(MISSING_STREAM "launchfit: the third argument is a stream")
add_mistake(OLD_STANDARD "launchfit needs C..14" -std=c++11)
add_mistake(DISCARDED_MODIFIER "unused-result")
add_mistake(THROWING_FORM_WITHOUT_EXCEPTIONS "launch.* (is not a member|in namespace)" -fno-exceptions)

# nvcc has a front end of its own, which can say more.
foreach(name MISSING_TEMPLATE_ARGUMENT OVERLOADED_KERNEL)
  set(command ${CMAKE_CUDA_COMPILER} -std=c++14 -x cu -c -o /dev/null -DLAUNCHFIT_COMPILED -D${name}
              -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp)
  if(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND command -ccbin ${CMAKE_CUDA_HOST_COMPILER})
  endif()
  add_test(NAME "compile: ${name} with nvcc"
           COMMAND ${CMAKE_COMMAND} "-DCOMPILE=${command}" "-DEXPECTED=launchfit: write launch.kernel<"
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/expect_error.cmake)
  set_tests_properties("compile: ${name} with nvcc" PROPERTIES LABELS compile)
endforeach()

# The same file without a mistake must compile, or the tests above prove nothing.
add_library(no_mistake OBJECT mistakes.cpp host_code.cpp)
target_link_libraries(no_mistake PRIVATE launchfit::compiled)
target_include_directories(no_mistake SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
launchfit_configure(no_mistake 14)
