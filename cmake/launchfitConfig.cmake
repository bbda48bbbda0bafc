include("${CMAKE_CURRENT_LIST_DIR}/launchfitTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/launchfit_audit.cmake")
