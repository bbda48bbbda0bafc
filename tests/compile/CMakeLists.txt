# Mistakes that the compiler must catch, with our words and in few lines.
function(add_mistake name expected)
  set(includes ${PROJECT_SOURCE_DIR}/include ${CUDAToolkit_INCLUDE_DIRS})
  list(TRANSFORM includes PREPEND -I)
  set(command ${CMAKE_CXX_COMPILER} -std=c++14 -c -o /dev/null -Werror ${includes} -D${name} ${ARGN}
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
add_mistake(DISCARDED_MODIFIER "unused-result")
add_mistake(THROWING_FORM_WITHOUT_EXCEPTIONS "launch.* (is not a member|in namespace)" -fno-exceptions)

# The same file without a mistake must compile, or the tests above prove nothing.
add_library(no_mistake OBJECT mistakes.cpp)
target_link_libraries(no_mistake PRIVATE launchfit::launchfit)
target_include_directories(no_mistake SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
launchfit_configure(no_mistake 14)
