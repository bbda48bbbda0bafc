launchfit_command_tests(traces nsight_test.cpp trace_test.cpp)
