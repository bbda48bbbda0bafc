launchfit_use(catch2)
find_package(Threads REQUIRED)
get_target_property(catch_modules launchfit_catch2 LAUNCHFIT_MODULES)
list(APPEND CMAKE_MODULE_PATH ${catch_modules})
include(Catch)

# Optimising Catch2's macros takes far longer than running them. Device code is optimised regardless.
foreach(type RELEASE RELWITHDEBINFO)
  string(REGEX REPLACE "-O[23]" -Og CMAKE_CXX_FLAGS_${type} "${CMAKE_CXX_FLAGS_${type}}")
  string(REGEX REPLACE "-O[23]" -Xcompiler=-Og CMAKE_CUDA_FLAGS_${type} "${CMAKE_CUDA_FLAGS_${type}}")
endforeach()

add_library(launchfit_test_main STATIC support/main.cpp)
target_link_libraries(launchfit_test_main PUBLIC launchfit_catch2)
launchfit_configure(launchfit_test_main 14)

# By the exit status: CTest would let a matching line of output override a failure.
set(skip_status 77)
set(skip_when_told SKIP_RETURN_CODE ${skip_status})
target_compile_definitions(launchfit_test_main PRIVATE SKIP_STATUS=${skip_status})

# Replaces the *_test.cu in that list with one file that includes them. CMake does so only from 3.31.
function(launchfit_join_cuda_tests group list)
  set(tests ${${list}})
  set(others ${${list}})
  list(FILTER tests INCLUDE REGEX "_test\\.cu$")
  list(FILTER others EXCLUDE REGEX "_test\\.cu$")
  if(tests AND LAUNCHFIT_UNITY_BUILD)
    list(TRANSFORM tests REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"\n")
    string(JOIN "" includes ${tests})
    set(tests ${CMAKE_CURRENT_BINARY_DIR}/Unity/${group}_tests.cu)
    file(GENERATE OUTPUT ${tests} CONTENT "${includes}")
  endif()
  set(${list} ${tests} ${others} PARENT_SCOPE)
  list(APPEND tests ${others})
  list(FILTER tests INCLUDE REGEX "\\.cu$")
  set_property(SOURCE ${tests} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# launchfit_tests(group [STANDARD n] SOURCES ... LINK ...)
# Builds <group>_tests, and gives each of its test cases a process of its own under CTest.
function(launchfit_tests group)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" STANDARD "SOURCES;LINK")
  if(NOT arg_STANDARD)
    set(arg_STANDARD 14)
  endif()
  launchfit_join_cuda_tests(${group} arg_SOURCES)
  launchfit_executable(${group}_tests STANDARD ${arg_STANDARD} SOURCES ${arg_SOURCES}
                       LINK launchfit_test_main ${arg_LINK})
  set_target_properties(${group}_tests PROPERTIES UNITY_BUILD ${LAUNCHFIT_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
  catch_discover_tests(${group}_tests TEST_PREFIX "${group}: "
                       PROPERTIES LABELS ${group} ${skip_when_told}
                                  ENVIRONMENT XDG_CACHE_HOME=${CMAKE_BINARY_DIR}/test-cache)
endfunction()

# launchfit_command_tests(group source...): for a folder of src/. The paths in TEST_DATA and
# BUILT_DATA go on with the folder that holds the file.
function(launchfit_command_tests group)
  launchfit_tests(${group} STANDARD 17 SOURCES ${ARGN} LINK launchfit_command)
  target_compile_definitions(${group}_tests PRIVATE TEST_DATA="${PROJECT_SOURCE_DIR}/tests"
    BUILT_DATA="${PROJECT_BINARY_DIR}/tests" PROGRAMS="$<TARGET_FILE_DIR:launchfit_cli>")
  add_dependencies(${group}_tests launchfit_cli)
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
add_subdirectory(planner)
add_subdirectory(tuning)
add_subdirectory(bench)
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
  # After runtime, which finds out whether the sanitizers work.
  foreach(folder remedy devices code traces splitting twins sites fit audit migrate preload run cli)
    add_subdirectory(${folder})
  endforeach()
endif()
