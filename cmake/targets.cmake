# Settings for launchfit's own targets. None of them reaches a project that links to launchfit.

function(launchfit_configure target standard)
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD ${standard} CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF
    CUDA_STANDARD ${standard} CUDA_STANDARD_REQUIRED ON CUDA_EXTENSIONS OFF)
  if(MSVC OR NOT top_level)
    return()
  endif()

  set(warnings -Wall -Wextra -Wconversion)
  # gcc 7 takes a generic lambda's parameters to shadow locals that come after it.
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 8)
    list(APPEND warnings -Wshadow)
  endif()
  set(nvcc_options)
  if(LAUNCHFIT_WARNINGS_AS_ERRORS)
    list(APPEND warnings -Werror)
    set(nvcc_options --Werror=all-warnings)
  endif()
  list(JOIN warnings "$<COMMA>" host_warnings)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${warnings};-Wpedantic>"
    "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=${host_warnings};${nvcc_options}>")
endfunction()

# For the libraries, which may end up in a shared object beside another copy of launchfit.
function(launchfit_configure_library target)
  launchfit_configure(${target} 14)
  target_compile_definitions(${target} PRIVATE LAUNCHFIT_COMPILED)
  target_include_directories(${target} SYSTEM PUBLIC
    "$<BUILD_INTERFACE:${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES}>")
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden
    CUDA_VISIBILITY_PRESET hidden)
  # A parent project that uses only the headers does not pay for compiling these.
  if(NOT top_level AND NOT LAUNCHFIT_INSTALL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

# launchfit_executable(name STANDARD 14 SOURCES ... LINK ...)
function(launchfit_executable name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" STANDARD "SOURCES;LINK")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE launchfit::launchfit ${arg_LINK})
  # For support/, which the programs share.
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  launchfit_configure(${name} ${arg_STANDARD})
endfunction()

# launchfit_add_folder(target folder) adds the folder's C++ files. Most of a file's compile time goes
# on templates that its neighbours use too, so they are compiled together, but for any with flags of
# its own.
function(launchfit_add_folder target folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  get_filename_component(name ${folder} NAME)
  target_sources(${target} PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${name})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${LAUNCHFIT_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
endfunction()
