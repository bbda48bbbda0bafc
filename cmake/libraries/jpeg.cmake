find_package(JPEG QUIET)
if(JPEG_FOUND)
  target_link_libraries(launchfit_jpeg INTERFACE JPEG::JPEG)
else()
  launchfit_fetch(WANTED "libjpeg (libjpeg-dev)" DEBIAN libj/libjpeg-turbo/libjpeg-turbo_2.1.5.orig.tar.gz
    SHA256 254f3642b04e309fee775123133c6464181addc150499561020312ec61c1bf7c)
  if(source)
    # It cannot be a subdirectory.
    include(ExternalProject)
    ExternalProject_Add(jpeg_built SOURCE_DIR ${source} BINARY_DIR ${source}-build EXCLUDE_FROM_ALL TRUE
      CMAKE_ARGS -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER} -DCMAKE_POLICY_VERSION_MINIMUM=3.5
                 -DCMAKE_BUILD_TYPE=MinSizeRel -DENABLE_SHARED=OFF -DWITH_SIMD=OFF -DWITH_TURBOJPEG=OFF
      BUILD_COMMAND ${CMAKE_COMMAND} --build . --target jpeg-static
      BUILD_BYPRODUCTS ${source}-build/libjpeg.a INSTALL_COMMAND "" LOG_CONFIGURE TRUE)
    add_dependencies(launchfit_jpeg jpeg_built)
    target_include_directories(launchfit_jpeg SYSTEM INTERFACE ${source} ${source}-build)
    target_link_libraries(launchfit_jpeg INTERFACE ${source}-build/libjpeg.a)
  endif()
endif()
