launchfit_program_test(examples "a launch is refused for a Nano, and fits when split" example_will_it_fit
                       "at most 768 threads.*800 blocks of 128 threads.*exit 0")
if(NOT TARGET tune_bert)
  launchfit_missing_tests(examples "the rest need the CUDA toolkit")
  return()
endif()

launchfit_program_test(examples "the minimal program squares" example_minimal
                       "39999 squared is 1599920001.*Occupancy.*exit 0")
launchfit_program_test(examples "short and long rows are summed" example_row_sums
                       "sums to 100, .*sums to 100000, .*exit 0")
launchfit_program_test(examples "a tile is chosen" example_variants "is now 1048576.*exit 0")
launchfit_program_test(examples "a false strided is caught" example_verify
                       "declare cover.*As cover, it passed.*exit 0")
launchfit_program_test(examples "a search ends" example_learning "learnt: .*shapes tried.*exit 0")
set_tests_properties("examples: a search ends" PROPERTIES
                     ENVIRONMENT "LAUNCHFIT_LEARN=1;LAUNCHFIT_LOG=1")
launchfit_program_test(examples "a BERT layer is tuned" tune_bert
                       "feed-forward out.*Stored.*exit 0" 2 64 4 32 bert.tuning)
launchfit_program_test(examples "a bad size is named" tune_bert
                       "HEADS is \"12x\".*exit 2" 2 64 12x 32 bert.tuning)
if(TARGET matrix_inverse)
  launchfit_program_test(examples "inverse times matrix is the identity" matrix_inverse
                         "333 x 333.*exit 0" 333)
else()
  launchfit_missing_tests(examples "no cuSOLVER")
endif()
