# The CMakeLists.txt for a download of LZ4. The block format is all that fatbins use.
cmake_minimum_required(VERSION 3.18...3.31)
project(lz4 LANGUAGES C)

add_library(lz4 STATIC lib/lz4.c)
set_target_properties(lz4 PROPERTIES POSITION_INDEPENDENT_CODE ON)
install(TARGETS lz4 DESTINATION lib)
install(FILES lib/lz4.h DESTINATION include)
