# The others here, and those in verify/, launch kernels. runtime/ builds them, with its test-only runtime.
launchfit_tests(tuning SOURCES entries_test.cpp online_search_test.cpp)
