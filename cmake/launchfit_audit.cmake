# launchfit_audit(<target> DEVICES <name>... [BLOCK <n>|auto] [SHARED <bytes>] [FILTER <text>]
#                 [EXCLUDE <text>...] [BASELINE <file>] [SOURCES [<path>...]])
#
# Audits the target's file as part of every build, and fails the build unless all its kernels fit.
# With SOURCES, each launch there is judged at its own block. With no path, they are the target's.
# It runs the command that LAUNCHFIT_EXECUTABLE names; else this package's; else one on the PATH.
function(launchfit_audit target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "BLOCK;SHARED;FILTER;BASELINE" "DEVICES;EXCLUDE;SOURCES")
  if(NOT TARGET ${target} OR NOT arg_DEVICES OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: launchfit_audit(<existing target> DEVICES <name>... [BLOCK <n>|auto] "
                        "[SHARED <bytes>] [FILTER <text>] [EXCLUDE <text>...] [BASELINE <file>] "
                        "[SOURCES [<path>...]])")
  endif()

  if(NOT LAUNCHFIT_EXECUTABLE AND TARGET launchfit::cli AND NOT CMAKE_CROSSCOMPILING)
    set(program $<TARGET_FILE:launchfit::cli>)
  else()
    find_program(LAUNCHFIT_EXECUTABLE launchfit)
    if(NOT LAUNCHFIT_EXECUTABLE)
      message(FATAL_ERROR "launchfit_audit needs the launchfit command. Set LAUNCHFIT_EXECUTABLE to "
                          "it, or build launchfit with -DLAUNCHFIT_BUILD_CLI=ON.")
    endif()
    set(program ${LAUNCHFIT_EXECUTABLE})
  endif()

  get_target_property(type ${target} TYPE)
  if(type STREQUAL "OBJECT_LIBRARY")
    set(files $<TARGET_OBJECTS:${target}>)
  else()
    set(files $<TARGET_FILE:${target}>)
  endif()

  set(options)
  set(files_read)
  foreach(device IN LISTS arg_DEVICES)
    list(APPEND options --device ${device})
    string(REGEX REPLACE ":[^:/]*$" "" file "${device}")
    get_filename_component(file "${file}" ABSOLUTE)
    if(EXISTS "${file}" AND NOT IS_DIRECTORY "${file}")
      list(APPEND files_read "${file}")
    endif()
  endforeach()
  if(DEFINED arg_BASELINE)
    get_filename_component(arg_BASELINE "${arg_BASELINE}" ABSOLUTE)
    list(APPEND files_read "${arg_BASELINE}")
  endif()
  foreach(text IN LISTS arg_EXCLUDE)
    list(APPEND options "--exclude=${text}")
  endforeach()
  foreach(option BLOCK SHARED FILTER BASELINE)
    if(DEFINED arg_${option})
      string(TOLOWER ${option} flag)
      list(APPEND options --${flag} "${arg_${option}}")
    endif()
  endforeach()
  get_filename_component(toolkit "${CMAKE_CUDA_COMPILER}" DIRECTORY)
  if(IS_DIRECTORY "${toolkit}")
    list(APPEND options --toolkit "${toolkit}")
  endif()

  if("SOURCES" IN_LIST ARGN)
    launchfit_detail_source_options(${target} "${arg_SOURCES}" sources)
    list(APPEND options ${sources})
    set(arguments "${files}" ${options})
  else()
    set(arguments ${options} -- "${files}")
  endif()

  # A target may be audited several times, with unlike options.
  set(name ${target}_audit)
  set(count 1)
  while(TARGET ${name})
    math(EXPR count "${count} + 1")
    set(name ${target}_audit_${count})
  endwhile()

  # The stamp is written only on success, so a failure repeats until it is fixed.
  string(MD5 fingerprint "${options}")
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${name}_${fingerprint}.passed)
  add_custom_command(OUTPUT ${stamp}
    COMMAND ${program} audit ${arguments}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS ${target} ${files} ${program} ${files_read}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Auditing ${target}"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${name} ALL DEPENDS ${stamp})
endfunction()

# Sets `out` to the options that name the sources and their flags. Only compile_commands.json has
# all of those, so the build is made to write it.
function(launchfit_detail_source_options target paths out)
  get_target_property(base ${target} SOURCE_DIR)
  get_target_property(own ${target} SOURCES)
  list(FILTER own INCLUDE REGEX "\\.(cu|cuh|cpp|cc|cxx|h|hpp)$")
  if(paths)
    set(base ${CMAKE_CURRENT_SOURCE_DIR})
  else()
    set(paths ${own})
  endif()
  set(options)
  foreach(path IN LISTS paths)
    get_filename_component(path "${path}" ABSOLUTE BASE_DIR "${base}")
    list(APPEND options "--source=${path}")
  endforeach()

  if(CMAKE_VERSION VERSION_LESS 3.20)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON CACHE BOOL "launchfit_audit reads them" FORCE)
  else()
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS ON)
  endif()
  set(${out} ${options} "--compile-commands=${CMAKE_BINARY_DIR}/compile_commands.json" PARENT_SCOPE)
endfunction()
