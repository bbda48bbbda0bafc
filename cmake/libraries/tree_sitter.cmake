# The header has no version, but it names the newest grammars that it reads. 15 came with 0.25.
find_path(tree_sitter_INCLUDE_DIR tree_sitter/api.h)
set(is_installed FALSE)
if(tree_sitter_INCLUDE_DIR)
  file(STRINGS ${tree_sitter_INCLUDE_DIR}/tree_sitter/api.h is_installed
       REGEX "define TREE_SITTER_LANGUAGE_VERSION (1[5-9]|[2-9][0-9])")
endif()
if(is_installed)
  launchfit_find_c_library(tree_sitter/api.h tree-sitter)
endif()
if(NOT is_installed)
  unset(tree_sitter_INCLUDE_DIR CACHE)
  # The sources of its Python package hold the C library.
  launchfit_fetch(WANTED "tree-sitter 0.25"
    URL https://files.pythonhosted.org/packages/66/7c/0350cfc47faadc0d3cf7d8237a4e34032b3014ddf4a12ded9933e1648b55/tree-sitter-0.25.2.tar.gz
    SHA256 fe43c158555da46723b28b52e058ad444195afd1db3ca7720c59a254544e9c20)
  if(source)
    launchfit_build_c_library(INCLUDE tree_sitter/core/lib/include SOURCES tree_sitter/core/lib/src/lib.c)
    target_include_directories(tree_sitter_built PRIVATE ${source}/tree_sitter/core/lib/src)
  endif()
endif()
