// rulec without `builtin`, which it is needed to generate.

#include "tools/command/command.h"

int main(int argc, char** argv) { return rulec::command::runProcess(argc, argv, nullptr); }
