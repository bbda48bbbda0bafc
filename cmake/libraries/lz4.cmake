launchfit_find_c_library(lz4.h lz4)
if(NOT is_installed)
  launchfit_fetch(WANTED "LZ4 (liblz4-dev)" DEBIAN l/lz4/lz4_1.10.0.orig.tar.gz
    SHA256 537512904744b35e232912055ccf8ec66d768639ff3abe5788d90d792ec5f48b)
  launchfit_build_c_library(INCLUDE lib SOURCES lib/lz4.c)  # Fatbins use only the block format.
endif()
