# Runs RUN, and matches its output, followed by "exit" and its status, against EXPECTED.
execute_process(COMMAND ${RUN} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
if(output MATCHES "needs? a GPU" AND NOT "$ENV{LAUNCHFIT_REQUIRE_GPU}" STREQUAL 1)
  message("SKIPPED: ${output}")
elseif(NOT "${output}exit ${status}" MATCHES "${EXPECTED}")
  message(FATAL_ERROR "${output}exit ${status}")
endif()
