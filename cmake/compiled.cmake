# launchfit::compiled: the planner and the runtime, compiled once for all the files that link to it.

# The kernels' archive holds these objects too, so that it can be linked alone.
add_library(launchfit_runtime OBJECT include/launchfit/compiled.cpp)
target_link_libraries(launchfit_runtime PRIVATE launchfit::launchfit)
launchfit_configure_library(launchfit_runtime)

add_library(launchfit_compiled STATIC $<TARGET_OBJECTS:launchfit_runtime>)
add_library(launchfit::compiled ALIAS launchfit_compiled)
target_link_libraries(launchfit_compiled PUBLIC launchfit::launchfit)
target_compile_definitions(launchfit_compiled INTERFACE LAUNCHFIT_COMPILED)
set_target_properties(launchfit_compiled PROPERTIES EXPORT_NAME compiled)
launchfit_configure_library(launchfit_compiled)
