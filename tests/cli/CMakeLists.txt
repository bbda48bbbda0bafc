launchfit_command_tests(cli plan_test.cpp)

add_test(NAME "cli: the program exits 1 for a launch that does not fit"
  COMMAND sh -c "\"$0\" plan --device px2-igpu --registers 40 --block 1024; test $? = 1"
          $<TARGET_FILE:launchfit_cli>)
