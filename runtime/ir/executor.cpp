#include "runtime/ir/executor.h"

namespace rulec::execute {

std::vector<std::string> outputNamesOf(const Model& model) {
  std::vector<std::string> names;
  for (const Use& output : model.mainGraph().outputs().operands())
    names.push_back(output.value()->name.str());
  return names;
}

} // namespace rulec::execute
