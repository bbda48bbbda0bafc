#include <iostream>

#include "src/cli/command_line.hpp"

int main(int argc, char** argv) { return cli::run_command_line(argc, argv, std::cout, std::cerr); }
