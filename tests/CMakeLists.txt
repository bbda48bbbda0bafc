launchfit_require(Catch2 LAUNCHFIT_BUILD_TESTS)
find_package(Threads REQUIRED)
list(APPEND CMAKE_MODULE_PATH ${Catch2_DIR})
include(Catch)

# Optimising Catch2's macros takes far longer than running them. Device code is optimised regardless.
foreach(type RELEASE RELWITHDEBINFO)
  string(REGEX REPLACE "-O[23]" -Og CMAKE_CXX_FLAGS_${type} "${CMAKE_CXX_FLAGS_${type}}")
  string(REGEX REPLACE "-O[23]" -Xcompiler=-Og CMAKE_CUDA_FLAGS_${type} "${CMAKE_CUDA_FLAGS_${type}}")
endforeach()

add_library(launchfit_test_main STATIC support/main.cpp)
target_link_libraries(launchfit_test_main PUBLIC Catch2::Catch2)
launchfit_configure(launchfit_test_main 14)

# By the exit status: CTest would let a matching line of output override a failure.
set(skip_status 77)
set(skip_when_told SKIP_RETURN_CODE ${skip_status})
target_compile_definitions(launchfit_test_main PRIVATE SKIP_STATUS=${skip_status})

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
                       PROPERTIES LABELS ${group} ${skip_when_told}
                                  ENVIRONMENT XDG_CACHE_HOME=${CMAKE_BINARY_DIR}/test-cache)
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
           COMMAND ${PROJECT_SOURCE_DIR}/tests/support/expect_output "${expected}"
                   $<TARGET_FILE:${program}> ${ARGN})
  set_tests_properties("${group}: ${name}" PROPERTIES LABELS ${group} ${skip_when_told})
endfunction()

# launchfit_nvcc(output source option...): for tests that read code. ptxas's words go to output.log.
function(launchfit_nvcc output source)
  if(CMAKE_CUDA_HOST_COMPILER)
    set(host -ccbin ${CMAKE_CUDA_HOST_COMPILER})
  endif()
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_CUDA_COMPILER} ${host} -I${PROJECT_SOURCE_DIR} -Xptxas -v ${ARGN} -o ${output}
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} 2> ${output}.log
    DEPENDS ${source} ${PROJECT_SOURCE_DIR}/support/register_heavy.hpp)
endfunction()

# Stands in for a group that cannot be built, so that its absence shows.
function(launchfit_missing_tests group why)
  add_test(NAME "${group}: ${why}" COMMAND sh -c "exit ${skip_status}")
  set_tests_properties("${group}: ${why}" PROPERTIES LABELS ${group} ${skip_when_told})
endfunction()

add_subdirectory(support)
add_subdirectory(scripts)
add_subdirectory(model)
add_subdirectory(bench)
if(TARGET launchfit_command)
  add_subdirectory(cli)
  add_subdirectory(audit)
  add_subdirectory(run)
  add_subdirectory(sites)
endif()
if(TARGET launchfit_demo)
  add_subdirectory(demo)
  add_subdirectory(examples)
endif()
if(launchfit_has_cuda)
  add_subdirectory(runtime)
  add_subdirectory(released)
  add_subdirectory(simulated)
  add_subdirectory(compile)
  add_subdirectory(docs)
  add_subdirectory(gpu)
  add_subdirectory(kernels)
  add_subdirectory(stress)
else()
  foreach(group runtime released simulated compile docs gpu kernels stress)
    launchfit_missing_tests(${group} "no CUDA toolkit")
  endforeach()
  add_test(NAME "gpu: LAUNCHFIT_REQUIRE_GPU=1 needs the CUDA toolkit"
           COMMAND sh -c "test \"$LAUNCHFIT_REQUIRE_GPU\" != 1 && exit ${skip_status}")
  set_tests_properties("gpu: LAUNCHFIT_REQUIRE_GPU=1 needs the CUDA toolkit" PROPERTIES
                       LABELS "gpu;kernels" ${skip_when_told})
endif()
if(TARGET launchfit_command)
  add_subdirectory(analysis) # After runtime, which finds out whether the sanitizers work.
endif()
