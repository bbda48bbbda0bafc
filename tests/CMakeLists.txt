launchfit_require(Catch2 catch2 LAUNCHFIT_BUILD_TESTS)
if(Catch2_VERSION VERSION_LESS 2.13)
  message(FATAL_ERROR "The tests need Catch2 2.13 or 3, and this is ${Catch2_VERSION}.")
endif()
find_package(Threads REQUIRED)
list(APPEND CMAKE_MODULE_PATH ${Catch2_DIR})
include(Catch)

add_library(launchfit_test_main STATIC support/main.cpp)
target_link_libraries(launchfit_test_main PUBLIC Catch2::Catch2)
launchfit_configure(launchfit_test_main 14)

set(skip_when_told SKIP_REGULAR_EXPRESSION "SKIPPED:")

# launchfit_tests(group [STANDARD n] SOURCES ... LINK ...)
# Builds <group>_tests, and gives each of its test cases a process of its own under CTest.
function(launchfit_tests group)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" STANDARD "SOURCES;LINK")
  if(NOT arg_STANDARD)
    set(arg_STANDARD 14)
  endif()
  launchfit_executable(${group}_tests STANDARD ${arg_STANDARD} SOURCES ${arg_SOURCES}
                       LINK launchfit_test_main ${arg_LINK})
  catch_discover_tests(${group}_tests TEST_PREFIX "${group}: "
                       PROPERTIES LABELS ${group} ${skip_when_told})
endfunction()

# launchfit_fresh_test(group tag [VAR=value...])
# Runs a hidden test case, which needs a new process or its own environment.
function(launchfit_fresh_test group tag)
  add_test(NAME "${group}: ${tag}" COMMAND ${group}_tests "[${tag}]")
  set_tests_properties("${group}: ${tag}" PROPERTIES
    LABELS ${group} ENVIRONMENT "${ARGN}" ${skip_when_told})
endfunction()

# launchfit_program_test(group name program expected argument...)
# The program's output, followed by "exit" and its status, must match the expression.
function(launchfit_program_test group name program expected)
  add_test(NAME "${group}: ${name}"
           COMMAND ${CMAKE_COMMAND} "-DRUN=$<TARGET_FILE:${program}>;${ARGN}" "-DEXPECTED=${expected}"
                   -P ${PROJECT_SOURCE_DIR}/tests/support/run_program.cmake)
  set_tests_properties("${group}: ${name}" PROPERTIES LABELS ${group} ${skip_when_told})
endfunction()

# Stands in for a group that cannot be built, so that its absence shows.
function(launchfit_missing_tests group why)
  add_test(NAME "${group}: ${why}"
           COMMAND ${CMAKE_COMMAND} -DWHY=${why} -DGROUP=${group}
                   -P ${PROJECT_SOURCE_DIR}/tests/support/skip.cmake)
  set_tests_properties("${group}: ${why}" PROPERTIES LABELS ${group} ${skip_when_told})
endfunction()

add_subdirectory(model)
add_subdirectory(bench)
if(TARGET launchfit_command)
  add_subdirectory(cli)
  add_subdirectory(audit)
endif()
if(TARGET launchfit_demo)
  add_subdirectory(demo)
endif()
if(TARGET tune_bert)
  add_subdirectory(examples)
endif()
if(launchfit_has_cuda)
  add_subdirectory(runtime)
  add_subdirectory(simulated)
  add_subdirectory(compile)
  add_subdirectory(docs)
  add_subdirectory(gpu)
  add_subdirectory(kernels)
  add_subdirectory(stress)
else()
  foreach(group runtime simulated compile docs gpu kernels stress)
    launchfit_missing_tests(${group} "no CUDA toolkit")
  endforeach()
endif()
