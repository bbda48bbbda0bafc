launchfit_find_c_library(csv.h csv)
if(NOT is_installed)
  launchfit_fetch(WANTED "libcsv (libcsv-dev)" DEBIAN libc/libcsv/libcsv_3.0.3+dfsg.orig.tar.gz
    SHA256 06fddfaca720a4be7603bad63eb1833bca5b6c5a69b42b1c518a02cda2a73aef)
  launchfit_build_c_library(INCLUDE . SOURCES libcsv.c)
endif()
