launchfit_use(json cli11 zlib zip csv lz4 zstd)
launchfit_use_if_possible(tree_sitter tree_sitter_cuda)
find_package(Threads REQUIRED)

# All but main, so that the tests can run the command in their own process.
add_library(launchfit_command STATIC)
foreach(folder io remedy devices code traces splitting twins sites fit wording audit migrate run cli)
  launchfit_add_folder(launchfit_command ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
endforeach()
target_include_directories(launchfit_command PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(launchfit_command
  PUBLIC launchfit::launchfit launchfit_json launchfit_zip launchfit_lz4 launchfit_zstd launchfit_zlib
         Threads::Threads
  PRIVATE launchfit_cli11 launchfit_csv ${CMAKE_DL_LIBS})
launchfit_configure(launchfit_command 17)
target_compile_options(launchfit_command PUBLIC -Wno-missing-field-initializers)
file(RELATIVE_PATH private_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/launchfit)
target_compile_definitions(launchfit_command PRIVATE LAUNCHFIT_PRIVATE_FOLDER="${private_folder}")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 9)
  target_link_libraries(launchfit_command PRIVATE stdc++fs)
endif()

# Each of these two is known to one file alone.
if(tree_sitter_FOUND AND tree_sitter_cuda_FOUND)
  set(launchfit_has_parser TRUE PARENT_SCOPE)
  set_source_files_properties(sites/parser.cpp PROPERTIES COMPILE_DEFINITIONS LAUNCHFIT_WITH_PARSER)
  target_link_libraries(launchfit_command PRIVATE launchfit_tree_sitter_cuda launchfit_tree_sitter)
else()
  message(STATUS "launchfit: no tree-sitter with its CUDA grammar, so no `migrate` or `audit --source`")
endif()
if(launchfit_has_cuda AND top_level)
  set_source_files_properties(devices/live_gpus.cpp PROPERTIES COMPILE_DEFINITIONS LAUNCHFIT_WITH_CUDA)
  target_link_libraries(launchfit_command PRIVATE CUDA::cudart_static)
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
