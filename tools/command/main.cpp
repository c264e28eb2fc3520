#include "builtin.h"
#include "tools/command/command.h"

static constexpr rulec::command::BuiltinFile builtinFiles[] = {
#include "builtin_files.inc"
};

int main(int argc, char** argv) {
  return rulec::command::runProcess(argc, argv, rulec::rules::builtin, builtinFiles);
}
