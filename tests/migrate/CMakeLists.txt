if(NOT launchfit_has_parser OR NOT launchfit_has_cuda OR CUDAToolkit_VERSION VERSION_LESS 11)
  launchfit_missing_tests(migrate "no tree-sitter, or no nvcc 11 or later to build kernels with")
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
launchfit_command_tests(migrate bounds_test.cpp files_test.cpp migrate_test.cpp program_test.cpp proof_test.cpp namesakes.so)
add_dependencies(migrate_tests launches_before launches_after)
