# The libraries that launchfit's programs use. The headers need none of them.
#
# Each has a file in libraries/, which defines its target. It takes the system's copy if that is new
# enough, and otherwise builds one from an archive with a pinned hash.

include(FetchContent)

option(LAUNCHFIT_OFFLINE "Download nothing: use only the system's libraries and LAUNCHFIT_ARCHIVES"
       ${FETCHCONTENT_FULLY_DISCONNECTED})
set(LAUNCHFIT_ARCHIVES ${PROJECT_BINARY_DIR}/dependencies/archives CACHE PATH
    "Where the archives of libraries are looked for, and downloaded to")
set(launchfit_libraries ${CMAKE_CURRENT_LIST_DIR}/libraries)

# launchfit_use(library...) defines their targets for the whole build, or says why it cannot.
function(launchfit_use)
  foreach(library IN LISTS ARGN)
    if(NOT TARGET launchfit_${library})
      add_library(launchfit_${library} INTERFACE)
      include(${launchfit_libraries}/${library}.cmake)
    endif()
  endforeach()
endfunction()

# The same for a library that a program can do without. Sets <library>_FOUND.
function(launchfit_use_if_possible)
  set(is_optional TRUE)
  launchfit_use(${ARGN})
  foreach(library IN LISTS ARGN)
    get_target_property(is_missing launchfit_${library} LAUNCHFIT_IS_MISSING)
    string(COMPARE NOTEQUAL "${is_missing}" TRUE is_found)
    set(${library}_FOUND ${is_found} PARENT_SCOPE)
  endforeach()
endfunction()

# launchfit_install_licences(folder [COMPONENT name]): those of the libraries that were built in.
function(launchfit_install_licences folder)
  get_property(fetched GLOBAL PROPERTY launchfit_fetched)
  foreach(library IN LISTS fetched)
    FetchContent_GetProperties(launchfit_${library} SOURCE_DIR source)
    file(GLOB licences LIST_DIRECTORIES false ${source}/LICENSE* ${source}/COPYING* ${source}/lib/LICENSE*)
    install(FILES ${licences} DESTINATION ${folder}/licenses/${library} ${ARGN})
  endforeach()
endfunction()

# The rest is for the files in libraries/, in which ${library} is the file's name.

function(launchfit_download archive sha256)
  foreach(address IN LISTS ARGN)
    if(EXISTS "${archive}" OR LAUNCHFIT_OFFLINE)
      break()
    endif()
    message(STATUS "launchfit: downloading ${address}")
    file(DOWNLOAD ${address} "${archive}.part" TLS_VERIFY ON INACTIVITY_TIMEOUT 30 STATUS status)
    if(status MATCHES "^0;")
      file(RENAME "${archive}.part" "${archive}")
    endif()
    file(REMOVE "${archive}.part")
  endforeach()
  if(EXISTS "${archive}")
    file(SHA256 "${archive}" actual)
    if(NOT actual STREQUAL sha256)
      file(RENAME "${archive}" "${archive}.rejected")
      message(FATAL_ERROR "${archive} does not have the SHA-256 ${sha256}, and was renamed to end in .rejected.")
    endif()
  endif()
endfunction()

# launchfit_fetch(WANTED words SHA256 hash {DEBIAN path | URL address})
# Sets `source` to the unpacked archive. If an optional one cannot be had, it leaves it empty.
function(launchfit_fetch)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "WANTED;SHA256;DEBIAN;URL" "")
  if(arg_DEBIAN)
    # A release's files move to the second when its support ends.
    set(arg_URL https://deb.debian.org/debian/pool/main/${arg_DEBIAN}
                https://archive.debian.org/debian/pool/main/${arg_DEBIAN})
  endif()
  list(GET arg_URL 0 address)
  get_filename_component(name ${address} NAME)
  set(archive "${LAUNCHFIT_ARCHIVES}/${name}")
  launchfit_download("${archive}" ${arg_SHA256} ${arg_URL})

  set(source "" PARENT_SCOPE)
  if(EXISTS "${archive}")
    message(STATUS "launchfit: building ${library} from ${name}")
    set(FETCHCONTENT_FULLY_DISCONNECTED OFF)  # Or it would not even unpack.
    FetchContent_Declare(launchfit_${library} URL "${archive}" URL_HASH SHA256=${arg_SHA256}
                         SOURCE_SUBDIR only-unpacked)
    FetchContent_MakeAvailable(launchfit_${library})
    FetchContent_GetProperties(launchfit_${library} SOURCE_DIR unpacked)
    set_property(GLOBAL APPEND PROPERTY launchfit_fetched ${library})
    set(source "${unpacked}" PARENT_SCOPE)
    return()
  endif()
  set(problem "Could not get ${arg_WANTED}. Install it, or save\n  ${address}\nas\n  ${archive}")
  if(NOT is_optional)
    message(FATAL_ERROR "${problem}")
  endif()
  message(STATUS "launchfit: going on without ${library}. ${problem}")
  set_target_properties(launchfit_${library} PROPERTIES LAUNCHFIT_IS_MISSING TRUE)
endfunction()

# launchfit_find_c_library(header name) sets `is_installed`. It serves where a distribution's CMake
# package is missing or, as Debian's for libzip is, broken.
function(launchfit_find_c_library header name)
  find_path(${library}_INCLUDE_DIR ${header})
  find_library(${library}_LIBRARY ${name})
  set(is_installed FALSE PARENT_SCOPE)
  if(${library}_INCLUDE_DIR AND ${library}_LIBRARY)
    target_include_directories(launchfit_${library} SYSTEM INTERFACE ${${library}_INCLUDE_DIR})
    target_link_libraries(launchfit_${library} INTERFACE ${${library}_LIBRARY})
    set(is_installed TRUE PARENT_SCOPE)
  endif()
endfunction()

# launchfit_build_c_library(INCLUDE folder... SOURCES pattern...), within `source`. The archive's
# own build would bring programs, tests and install rules. The target is <library>_built.
function(launchfit_build_c_library)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "INCLUDE;SOURCES")
  list(TRANSFORM arg_INCLUDE PREPEND "${source}/")
  list(TRANSFORM arg_SOURCES PREPEND "${source}/")
  file(GLOB files ${arg_SOURCES})
  add_library(${library}_built STATIC EXCLUDE_FROM_ALL ${files})
  target_include_directories(${library}_built SYSTEM PUBLIC ${arg_INCLUDE})
  set_target_properties(${library}_built PROPERTIES C_STANDARD 11 POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(launchfit_${library} INTERFACE ${library}_built)
endfunction()

# launchfit_build_project(target option=value...) runs the CMakeLists.txt in `source`.
function(launchfit_build_project target)
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)  # So that a variable sets an option.
  set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
  foreach(setting IN LISTS ARGN ITEMS BUILD_SHARED_LIBS=OFF)
    string(REPLACE = ";" setting ${setting})
    set(${setting})
  endforeach()
  add_subdirectory("${source}" "${source}-build" EXCLUDE_FROM_ALL)
  target_link_libraries(launchfit_${library} INTERFACE ${target})
  target_include_directories(launchfit_${library} SYSTEM INTERFACE
                             $<TARGET_PROPERTY:${target},INTERFACE_INCLUDE_DIRECTORIES>)
endfunction()
