launchfit_find_c_library(zstd.h zstd)
if(NOT is_installed)
  launchfit_fetch(WANTED "zstd (libzstd-dev)" DEBIAN libz/libzstd/libzstd_1.5.7+dfsg.orig.tar.xz
    SHA256 0c092ef267edce57ba7f3f2645c861f72eaf5e76273c6c3632869423464b90a5)
  # Without the compressor, which is most of it.
  launchfit_build_c_library(INCLUDE lib SOURCES lib/common/*.c lib/decompress/*.c)
  target_compile_definitions(zstd_built PRIVATE ZSTD_DISABLE_ASM)
endif()
