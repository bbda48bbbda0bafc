# The runtime layer against fake_cuda.cpp in place of cudart, once under each set of sanitizers.
if(CUDAToolkit_VERSION VERSION_LESS 12.5)
  launchfit_missing_tests(runtime "the test-only runtime needs the headers of CUDA 12.5 or later")
  return()
endif()

set(fake_sources fake_cuda.cpp fake_driver.cpp fake_events.cpp fake_memory.cpp)
add_library(fake_cuda OBJECT ${fake_sources})
target_link_libraries(fake_cuda PUBLIC launchfit::compiled Threads::Threads)
target_include_directories(fake_cuda PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(fake_cuda SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
launchfit_configure(fake_cuda 14)

include(CheckCXXSourceRuns)
option(LAUNCHFIT_REQUIRE_SANITIZERS "Fail, rather than skip, where a sanitizer cannot run" OFF)

function(add_runtime_tests group sanitizers)
  set(flags -fsanitize=${sanitizers} -fno-sanitize-recover=all)
  list(JOIN flags " " CMAKE_REQUIRED_FLAGS)
  set(CMAKE_REQUIRED_QUIET ON)
  check_cxx_source_runs("int main() {}" ${group}_can_run)
  if(NOT ${group}_can_run)
    if(LAUNCHFIT_REQUIRE_SANITIZERS)
      message(FATAL_ERROR "Programs built with -fsanitize=${sanitizers} do not run here.")
    endif()
    launchfit_missing_tests(${group} "-fsanitize=${sanitizers} does not work here")
    return()
  endif()

  launchfit_tests(${group}
    SOURCES arguments_test.cpp cache_test.cpp environment_test.cpp errors_test.cpp
            first_fit_test.cpp launch_test.cpp ../tuning/learning_test.cpp other_modes.cpp shared_memory_test.cpp
            ../tuning/tune_test.cpp tuning_file_test.cpp
            header_only_other_modes.cpp ${PROJECT_SOURCE_DIR}/include/launchfit/compiled.cpp
            ${fake_sources} ${ARGN}
    LINK Threads::Threads)
  target_compile_definitions(${group}_tests PRIVATE LAUNCHFIT_COMPILED)
  target_include_directories(${group}_tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  # Without inlining, the linker gets every chance to merge copies that must stay apart.
  target_compile_options(${group}_tests PRIVATE ${flags} -O0 -g1)
  target_link_options(${group}_tests PRIVATE ${flags})

  launchfit_fresh_test(${group} emulation FAKE_LAUNCHFIT_EMULATE=PX2_iGPU)
  launchfit_fresh_test(${group} emulating-a-larger-gpu FAKE_LAUNCHFIT_EMULATE=h100)
  launchfit_fresh_test(${group} unknown-emulation FAKE_LAUNCHFIT_EMULATE=jetson-nanno)
  launchfit_fresh_test(${group} logging FAKE_LAUNCHFIT_LOG=1)
  launchfit_fresh_test(${group} load-and-exit)
  launchfit_fresh_test(${group} one-gpu)
  foreach(tag tuned-launches tuned-lists bad-entries missing-file random-entries tuning-while-launching)
    launchfit_fresh_test(${group} ${tag} "FAKE_LAUNCHFIT_TUNING_FILE=${group} ${tag}.tuning")
  endforeach()

  set(learn FAKE_LAUNCHFIT_LEARN=1)
  set(file "FAKE_LAUNCHFIT_TUNING_FILE=${group}")
  launchfit_fresh_test(${group} learning ${learn})
  launchfit_fresh_test(${group} many-searches ${learn})
  launchfit_fresh_test(${group} stored-searches ${learn} "${file} searches.tuning" FAKE_LAUNCHFIT_LOG=1)
  launchfit_fresh_test(${group} ranks ${learn} "${file} ranks.tuning")
  launchfit_fresh_test(${group} foreign-file ${learn} "${file} notes.txt")
endfunction()

set_source_files_properties(other_modes.cpp header_only_other_modes.cpp PROPERTIES
  COMPILE_OPTIONS "-fno-exceptions;-DCUDA_API_PER_THREAD_DEFAULT_STREAM")
set_property(SOURCE ${PROJECT_SOURCE_DIR}/include/launchfit/compiled.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
add_runtime_tests(runtime_asan address,undefined,float-cast-overflow
                  checks_test.cpp limits_test.cpp loaded_kernels_test.cpp modes_test.cpp ../verify/verify_test.cpp)
add_runtime_tests(runtime_tsan thread loaded_kernels_test.cpp)
if(TARGET runtime_asan_tests)
  launchfit_fresh_test(runtime_asan checked FAKE_LAUNCHFIT_CHECK=1)
  add_library(host_plugin MODULE host_plugin.cpp)
  add_dependencies(runtime_asan_tests host_plugin)
  target_sources(runtime_asan_tests PRIVATE unloading_test.cpp)
  set_source_files_properties(unloading_test.cpp PROPERTIES COMPILE_DEFINITIONS PLUGIN="$<TARGET_FILE:host_plugin>")
  target_link_libraries(runtime_asan_tests PRIVATE ${CMAKE_DL_LIBS})
endif()
