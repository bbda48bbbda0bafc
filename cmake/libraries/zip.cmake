launchfit_find_c_library(zip.h zip)
if(NOT is_installed)
  launchfit_fetch(WANTED "libzip (libzip-dev)" DEBIAN libz/libzip/libzip_1.11.3.orig.tar.xz
    SHA256 9509d878ba788271c8b5abca9cfde1720f075335686237b7e9a9e7210fe67c1b)
  # Its find_package(ZLIB) must find the one that the command uses.
  launchfit_use(zlib)
  set(zlib_settings)
  if(TARGET zlib_built)
    FetchContent_GetProperties(launchfit_zlib SOURCE_DIR zlib_source)
    add_library(ZLIB::ZLIB ALIAS zlib_built)
    set(zlib_settings ZLIB_LIBRARY=zlib_built ZLIB_INCLUDE_DIR=${zlib_source})
  endif()
  launchfit_build_project(zip ${zlib_settings} LIBZIP_DO_INSTALL=OFF
    ENABLE_GNUTLS=OFF ENABLE_MBEDTLS=OFF ENABLE_OPENSSL=OFF ENABLE_BZIP2=OFF ENABLE_LZMA=OFF
    ENABLE_ZSTD=OFF BUILD_TOOLS=OFF BUILD_REGRESS=OFF BUILD_OSSFUZZ=OFF BUILD_EXAMPLES=OFF BUILD_DOC=OFF)
endif()
