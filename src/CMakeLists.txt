foreach(package nlohmann_json CLI11 ZLIB libzip libcsv liblz4 libzstd)
  launchfit_require(${package} LAUNCHFIT_BUILD_CLI)
endforeach()
find_package(Threads REQUIRED)

# All but main, so that the tests can run the command in their own process.
add_library(launchfit_command STATIC
  audit_command.cpp board_names.cpp command.cpp device_choice.cpp device_file.cpp device_query.cpp
  devices_command.cpp live_gpus.cpp migrate_command.cpp plan_command.cpp run_command.cpp
  analysis/algebra.cpp analysis/disassembler.cpp analysis/engine.cpp analysis/judge_code.cpp analysis/ptx_reader.cpp
  analysis/flow_graph.cpp analysis/jump_tables.cpp analysis/ptx_syntax.cpp analysis/retry_loop.cpp analysis/sass_flow.cpp
  analysis/sass_forms.cpp analysis/waiting.cpp analysis/sass_instruction.cpp analysis/sass_integers.cpp
  analysis/sass_reader.cpp analysis/split_judge.cpp analysis/thread_state.cpp analysis/verdict_cache.cpp
  audit/baseline.cpp audit/judge_kernels.cpp audit/judge_launches.cpp audit/judge_sites.cpp
  audit/report.cpp audit/report_json.cpp audit/report_sites.cpp audit/splitting.cpp audit/verdict.cpp
  code/binary.cpp code/containers.cpp code/cubin.cpp code/cubin_excerpt.cpp code/fatbin.cpp
  code/file_kind.cpp code/inputs.cpp
  code/nsight_csv.cpp code/profiler_trace.cpp code/ptx.cpp code/ptxas_log.cpp code/trace.cpp
  code/toolkit.cpp code/unpacker.cpp code/zip_archive.cpp
  io/json.cpp io/replace_file.cpp io/subprocess.cpp io/text_stream.cpp
  migrate/decide.cpp migrate/edits.cpp migrate/kernel_call.cpp
  migrate/report.cpp migrate/rewrite.cpp
  run/process.cpp run/recording.cpp run/server.cpp run/source_lines.cpp
  sites/argument_types.cpp sites/compile_flags.cpp sites/declarations.cpp sites/evaluator.cpp sites/find_sites.cpp
  sites/blanking.cpp sites/device_code.cpp sites/includers.cpp sites/split_proof.cpp
  sites/instantiations.cpp sites/launch_work.cpp sites/names.cpp sites/parser.cpp sites/source_file.cpp
  sites/source_tree.cpp sites/unit.cpp sites/variables.cpp)
target_include_directories(launchfit_command PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(launchfit_command SYSTEM PRIVATE ${CLI11_INCLUDE_DIR} ${libcsv_INCLUDE_DIR})
target_include_directories(launchfit_command SYSTEM PUBLIC ${libzip_INCLUDE_DIR} ${liblz4_INCLUDE_DIR}
                           ${libzstd_INCLUDE_DIR})
target_link_libraries(launchfit_command PUBLIC launchfit::launchfit nlohmann_json::nlohmann_json
                      ${libcsv_LIBRARY} ${libzip_LIBRARY} ${liblz4_LIBRARY} ${libzstd_LIBRARY}
                      ZLIB::ZLIB Threads::Threads)
launchfit_configure(launchfit_command 17)
target_compile_options(launchfit_command PUBLIC -Wno-missing-field-initializers)
file(RELATIVE_PATH private_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/launchfit)
set_source_files_properties(run_command.cpp code/toolkit.cpp PROPERTIES
                            COMPILE_DEFINITIONS LAUNCHFIT_PRIVATE_FOLDER="${private_folder}")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 9)
  target_link_libraries(launchfit_command PRIVATE stdc++fs)
endif()
launchfit_find(libtree-sitter)
launchfit_find(libtree-sitter-cuda)
if(libtree-sitter_PROBLEM OR libtree-sitter-cuda_PROBLEM)
  message(STATUS "launchfit: no tree-sitter with its CUDA grammar, so no `migrate` or `audit --source`")
else()
  set(launchfit_has_parser TRUE PARENT_SCOPE)
  set_source_files_properties(sites/parser.cpp PROPERTIES COMPILE_DEFINITIONS LAUNCHFIT_WITH_PARSER)
  target_include_directories(launchfit_command SYSTEM PRIVATE ${libtree-sitter_INCLUDE_DIR})
  target_link_libraries(launchfit_command PRIVATE ${libtree-sitter-cuda_LIBRARY} ${libtree-sitter_LIBRARY})
endif()
if(launchfit_has_cuda AND top_level)
  set_source_files_properties(live_gpus.cpp PROPERTIES COMPILE_DEFINITIONS LAUNCHFIT_WITH_CUDA)
  target_link_libraries(launchfit_command PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
endif()

launchfit_executable(launchfit_cli STANDARD 17 SOURCES main.cpp LINK launchfit_command)
set_target_properties(launchfit_cli PROPERTIES OUTPUT_NAME launchfit EXPORT_NAME cli)
add_executable(launchfit::cli ALIAS launchfit_cli)

get_target_property(command_folder launchfit_cli RUNTIME_OUTPUT_DIRECTORY)
if(NOT command_folder)
  set(command_folder ${CMAKE_CURRENT_BINARY_DIR})
endif()
add_subdirectory(preload)
add_dependencies(launchfit_cli launchfit_preload)
