# With no version, since Catch2 3 does not offer itself to those who ask for 2.13.
find_package(Catch2 QUIET)
if(Catch2_FOUND AND Catch2_VERSION VERSION_GREATER_EQUAL 2.13)
  target_link_libraries(launchfit_catch2 INTERFACE Catch2::Catch2)
  set_target_properties(launchfit_catch2 PROPERTIES LAUNCHFIT_MODULES ${Catch2_DIR})
else()
  launchfit_fetch(WANTED "Catch2 2.13 or 3 (catch2)" DEBIAN c/catch2/catch2_2.13.10.orig.tar.gz
    SHA256 2f4fe284449cf17394350e027ae21958973a61b9161197d416e2dfca16167686)
  target_include_directories(launchfit_catch2 SYSTEM INTERFACE ${source}/single_include)
  set_target_properties(launchfit_catch2 PROPERTIES LAUNCHFIT_MODULES ${source}/contrib)
endif()
