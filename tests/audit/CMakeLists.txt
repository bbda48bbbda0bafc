launchfit_command_tests(audit report_test.cpp)
