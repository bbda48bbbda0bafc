# Some distributions ship the headers without the CMake package.
find_path(cli11_INCLUDE_DIR CLI/Version.hpp)
set(is_installed FALSE)
if(cli11_INCLUDE_DIR)
  file(STRINGS ${cli11_INCLUDE_DIR}/CLI/Version.hpp is_installed REGEX "define CLI11_VERSION_MAJOR [2-9]")
endif()
if(is_installed)
  target_include_directories(launchfit_cli11 SYSTEM INTERFACE ${cli11_INCLUDE_DIR})
else()
  unset(cli11_INCLUDE_DIR CACHE)
  launchfit_fetch(WANTED "CLI11 2.0 (libcli11-dev)" DEBIAN c/cli11/cli11_2.1.2+ds.orig.tar.xz
    SHA256 8143d20b688e98ccce8e24562d3b68e5f47c12e896c42c7ca8553dbde5bed55d)
  target_include_directories(launchfit_cli11 SYSTEM INTERFACE ${source}/include)
endif()
