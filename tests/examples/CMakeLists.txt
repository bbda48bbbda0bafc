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
