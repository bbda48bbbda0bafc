# Compiles the manual's C++ examples, each as a function's body, so that they stay true. The page on
# ATen needs PyTorch, and is compiled by the Python tests.
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 11)
  launchfit_missing_tests(docs "some examples need CUDA 11")
  return()
endif()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
list(FILTER pages EXCLUDE REGEX "/aten.md$")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})

set(program ${PROJECT_SOURCE_DIR}/examples/minimal/main.cu)
add_test(NAME "docs: the README's program is the minimal example"
         COMMAND sh -c "test \"$(sed -n '/^```cuda$/,/^```$/p' \"$0\" | sed '1d; $d')\" = \"$(cat \"$1\")\""
                 ${PROJECT_SOURCE_DIR}/README.md ${program})
set_tests_properties("docs: the README's program is the minimal example" PROPERTIES LABELS docs)

set(includes "")
set(functions "")
set(count 0)
foreach(page IN LISTS pages)
  file(READ ${page} rest)
  get_filename_component(name ${page} NAME)
  while(rest MATCHES "```cpp\n([^`]*)```(.*)")
    set(example "${CMAKE_MATCH_1}")
    set(rest "${CMAKE_MATCH_2}")
    string(REGEX MATCHALL "#include [^\n]*\n" own_includes "${example}")
    string(APPEND includes ${own_includes})
    string(REGEX REPLACE "#include [^\n]*\n" "" example "${example}")
    math(EXPR count "${count} + 1")
    string(APPEND functions "#line 1 \"an example in ${name}\"\nvoid example_${count}() {\n${example}}\n")
  endwhile()
endforeach()
if(count EQUAL 0)
  message(FATAL_ERROR "No examples were found in the manual.")
endif()

file(GENERATE OUTPUT examples.cu CONTENT "${includes}#include \"tests/docs/context.hpp\"\n${functions}")
add_library(manual_examples OBJECT ${CMAKE_CURRENT_BINARY_DIR}/examples.cu)
target_link_libraries(manual_examples PRIVATE launchfit::kernels launchfit::compiled)
target_include_directories(manual_examples PRIVATE ${PROJECT_SOURCE_DIR})
# An example may name a result without using it.
target_compile_options(manual_examples PRIVATE -w)
set_target_properties(manual_examples PROPERTIES CUDA_STANDARD 14 EXPORT_COMPILE_COMMANDS OFF)
