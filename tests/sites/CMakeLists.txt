if(launchfit_has_parser)
  set(sources audit_test.cpp blocks_test.cpp false_passes_test.cpp random_programs_test.cpp)
else()
  set(sources no_parser_test.cpp)
endif()
launchfit_tests(sites STANDARD 17 SOURCES ${sources} LINK launchfit_command)
target_compile_definitions(sites_tests PRIVATE BUILT_DATA="${CMAKE_CURRENT_BINARY_DIR}"
  TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}"
  PROGRAMS="$<TARGET_FILE_DIR:launchfit_cli>" COMPILER="${CMAKE_CXX_COMPILER}")
add_dependencies(sites_tests launchfit_cli)
if(NOT launchfit_has_parser)
  launchfit_missing_tests(sites "no tree-sitter to read sources with")
  return()
endif()

if(NOT launchfit_has_cuda OR CUDAToolkit_VERSION VERSION_LESS 11)
  launchfit_missing_tests(sites "no nvcc 11 or later to build kernels with")
  return()
endif()

launchfit_nvcc(heavy.o namesakes/heavy.cu -c -Xcompiler=-fPIC -arch=sm_75)
launchfit_nvcc(namesakes.so namesakes/light.cu -shared -Xcompiler=-fPIC -arch=sm_75 heavy.o)
add_custom_command(OUTPUT namesakes.so APPEND DEPENDS heavy.o)

# One program is built as it is, and as `launchfit migrate` leaves it.
launchfit_nvcc(launches.ptx launches.cu -ptx -arch=sm_75 -std=c++14)
add_custom_command(OUTPUT migrated.cu DEPENDS launchfit_cli launches.ptx
  COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/launches.cu migrating.cu
  COMMAND ${CMAKE_COMMAND} -E copy launches.ptx migrating.ptx
  COMMAND launchfit_cli migrate migrating.cu --binary migrating.ptx --write -- -I${PROJECT_SOURCE_DIR}
          > migrated.log
  COMMAND ${CMAKE_COMMAND} -E rename migrating.cu migrated.cu)
launchfit_executable(launches_before STANDARD 14 SOURCES launches.cu LINK launchfit::launchfit)
launchfit_executable(launches_after STANDARD 14 SOURCES migrated.cu LINK launchfit::launchfit)
add_dependencies(sites_tests launches_before launches_after)
target_sources(sites_tests PRIVATE files_test.cpp migrate_test.cpp program_test.cpp proof_test.cpp
  namesakes.so)
