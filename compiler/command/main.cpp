#include "builtin.h"
#include "compiler/command/command.h"

int main(int argc, char** argv) { return rulec::command::runProcess(argc, argv, rulec::rules::builtin); }
