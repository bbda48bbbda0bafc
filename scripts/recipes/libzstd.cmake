# The CMakeLists.txt for a download of zstd. It leaves out the compressor, which is most of it.
cmake_minimum_required(VERSION 3.18...3.31)
project(zstd LANGUAGES C)

file(GLOB sources lib/common/*.c lib/decompress/*.c)
add_library(zstd STATIC ${sources})
target_compile_definitions(zstd PRIVATE ZSTD_DISABLE_ASM)
set_target_properties(zstd PROPERTIES POSITION_INDEPENDENT_CODE ON)
install(TARGETS zstd DESTINATION lib)
install(FILES lib/zstd.h lib/zstd_errors.h DESTINATION include)
