launchfit_tests(planner SOURCES explain_test.cpp limits_test.cpp modes_test.cpp plan_test.cpp policy_test.cpp
                                profiles_test.cpp properties_test.cpp refusal_test.cpp split_test.cpp)
