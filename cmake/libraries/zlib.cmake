launchfit_find_c_library(zlib.h z)
if(NOT is_installed)
  launchfit_fetch(WANTED "zlib (zlib1g-dev)" DEBIAN z/zlib/zlib_1.3.dfsg+really1.3.1.orig.tar.gz
    SHA256 60dd315c07f616887caa029408308a018ace66e3d142726a97db164b3b8f69fb)
  if(source)
    launchfit_build_c_library(INCLUDE . SOURCES *.c)
    target_compile_definitions(zlib_built PRIVATE HAVE_UNISTD_H)
  endif()
endif()
