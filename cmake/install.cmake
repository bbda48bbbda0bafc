# The installed package: find_package(launchfit) gives launchfit::launchfit, and launchfit::kernels
# if that was built.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/launchfit)

install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS launchfit EXPORT launchfit_targets)
if(TARGET launchfit_kernels)
  install(DIRECTORY kernels/include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(TARGETS launchfit_kernels EXPORT launchfit_targets)
endif()
if(TARGET launchfit_cli)
  install(TARGETS launchfit_cli)
endif()

install(EXPORT launchfit_targets NAMESPACE launchfit:: FILE launchfitConfig.cmake
        DESTINATION ${package_dir})
# Every release keeps what earlier ones offered.
write_basic_package_version_file(launchfitConfigVersion.cmake COMPATIBILITY AnyNewerVersion
                                 ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/launchfitConfigVersion.cmake DESTINATION ${package_dir})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
