# The installed package: find_package(launchfit) gives launchfit::launchfit and launchfit_audit(),
# and launchfit::compiled, launchfit::kernels and launchfit::cli if they were built.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/launchfit)

# pip puts these two folders into one prefix, so the command finds its library as it always does.
if(SKBUILD)
  install(TARGETS launchfit_cli DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT command)
  install(TARGETS launchfit_preload DESTINATION ${SKBUILD_DATA_DIR}/${CMAKE_INSTALL_LIBDIR}/launchfit COMPONENT command)
  launchfit_install_licences(${SKBUILD_METADATA_DIR} COMPONENT command)
endif()

install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS launchfit EXPORT launchfit_targets)
if(TARGET launchfit_compiled)
  install(TARGETS launchfit_compiled EXPORT launchfit_targets)
endif()
if(TARGET launchfit_kernels)
  install(DIRECTORY kernels/include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(TARGETS launchfit_kernels EXPORT launchfit_targets)
endif()
if(TARGET launchfit_cli)
  install(TARGETS launchfit_cli EXPORT launchfit_targets)
  install(TARGETS launchfit_preload DESTINATION ${CMAKE_INSTALL_LIBDIR}/launchfit)
  launchfit_install_licences(${CMAKE_INSTALL_DOCDIR})
endif()

install(EXPORT launchfit_targets NAMESPACE launchfit:: FILE launchfitTargets.cmake
        DESTINATION ${package_dir})
# Every release keeps what earlier ones offered.
write_basic_package_version_file(launchfitConfigVersion.cmake COMPATIBILITY AnyNewerVersion
                                 ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/launchfitConfigVersion.cmake cmake/launchfitConfig.cmake
              cmake/launchfit_audit.cmake
        DESTINATION ${package_dir})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

if(top_level)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
