find_package(nlohmann_json 3.9 QUIET)
if(nlohmann_json_FOUND)
  target_link_libraries(launchfit_json INTERFACE nlohmann_json::nlohmann_json)
else()
  launchfit_fetch(WANTED "nlohmann/json 3.9 (nlohmann-json3-dev)"
    DEBIAN n/nlohmann-json3/nlohmann-json3_3.11.2.orig.tar.gz
    SHA256 d69f9deb6a75e2580465c6c4c5111b89c4dc2fa94e3a85fcd2ffcd9a143d9273)
  target_include_directories(launchfit_json SYSTEM INTERFACE ${source}/single_include)
endif()
