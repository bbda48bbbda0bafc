# What a wheel has in the command's place, where that could not be built.
cmake_minimum_required(VERSION 3.18...3.31)
project(launchfit LANGUAGES NONE)

# It must not replace a command that was installed in another way.
execute_process(COMMAND launchfit --version RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
if(NOT status EQUAL 0)
  install(PROGRAMS launchfit DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT command)
endif()
