# add_example(name program expected-output argument...)
function(add_example name program expected)
  add_test(NAME "examples: ${name}" COMMAND ${CMAKE_COMMAND} "-DRUN=$<TARGET_FILE:${program}>;${ARGN}"
           "-DEXPECTED=${expected}" -P ${CMAKE_CURRENT_SOURCE_DIR}/run.cmake)
  set_tests_properties("examples: ${name}" PROPERTIES LABELS examples ${skip_when_told})
endfunction()

add_example("a BERT layer is tuned" tune_bert "feed-forward out.*Stored.*exit 0" 2 64 4 32 bert.tuning)
add_example("a bad size is named" tune_bert "HEADS is \"12x\".*exit 2" 2 64 12x 32 bert.tuning)
if(TARGET matrix_inverse)
  add_example("inverse times matrix is the identity" matrix_inverse "333 x 333.*exit 0" 333)
else()
  launchfit_missing_tests(examples "no cuSOLVER")
endif()
