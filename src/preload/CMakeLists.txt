# The library that `launchfit run` preloads.
add_library(launchfit_preload MODULE)
launchfit_add_folder(launchfit_preload ${PROJECT_SOURCE_DIR}/src/remedy)
launchfit_add_folder(launchfit_preload ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(launchfit_preload PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(launchfit_preload PRIVATE launchfit::launchfit Threads::Threads ${CMAKE_DL_LIBS})
launchfit_configure(launchfit_preload 17)
target_compile_options(launchfit_preload PRIVATE -O2 -fno-sanitize=all -ffunction-sections -Wno-missing-field-initializers)
target_link_options(launchfit_preload PRIVATE -fno-sanitize=all LINKER:-Bsymbolic,--gc-sections,-z,defs
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(launchfit_preload PROPERTIES
  CXX_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${command_folder})

# It enters every process, so it brings its own C++ runtime: the system's would take the place of a
# newer one that the program needs. Fedora has that in a package of its own.
include(CheckLinkerFlag)
check_linker_flag(CXX -static-libstdc++ launchfit_has_static_runtime)
if(launchfit_has_static_runtime)
  target_link_options(launchfit_preload PRIVATE -static-libstdc++ -static-libgcc)
else()
  message(STATUS "launchfit: no static libstdc++; `launchfit run` will load the system's into programs")
endif()
