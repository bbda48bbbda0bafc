find_library(tree_sitter_cuda_LIBRARY tree-sitter-cuda)
if(tree_sitter_cuda_LIBRARY)
  target_link_libraries(launchfit_tree_sitter_cuda INTERFACE ${tree_sitter_cuda_LIBRARY})
else()
  launchfit_fetch(WANTED "tree-sitter-cuda"
    URL https://files.pythonhosted.org/packages/88/95/be53e7ac04faf292807e17b30b192a8df77a73ead953f326a82a2cc65a59/tree_sitter_cuda-0.21.2.tar.gz
    SHA256 40a5025e82819d351ffcf3daee5d11d1918147a2091d201685a391aa6f7442c4)
  if(source)
    launchfit_build_c_library(INCLUDE src SOURCES src/parser.c src/scanner.c)
  endif()
endif()
