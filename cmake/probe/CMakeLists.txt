# The scripts ask this project whether the build will find PACKAGE. It fails to configure if not.
cmake_minimum_required(VERSION 3.18...3.31)
project(probe LANGUAGES CXX)

include(../dependencies.cmake)
launchfit_find(${PACKAGE})
if(${PACKAGE}_PROBLEM)
  message(FATAL_ERROR "${${PACKAGE}_PROBLEM}")
endif()
