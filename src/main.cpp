#include <iostream>

#include "src/command.hpp"

int main(int argc, char** argv) { return cli::run(argc, argv, std::cout, std::cerr); }
