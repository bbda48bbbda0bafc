# The harness itself: a skip must never hide a failure.
launchfit_tests(harness SOURCES skip_test.cpp)
launchfit_program_test(harness "a skip is reported as one" harness_tests "exit ${skip_status}$" [skips])
launchfit_program_test(harness "a skip does not hide a failure" harness_tests
                       "SKIPPED.*exit 1$" [skips-and-fails])
