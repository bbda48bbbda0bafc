launchfit_command_tests(remedy remedy_test.cpp)
