#include "compiler/plan/excerpt.h"

namespace rulec::plan {
namespace {

class Copier {
public:
  Copier(const Plan& whole, Plan& excerpt) : whole_(whole), excerpt_(excerpt) {}

  unsigned copy(unsigned index) {
    if (const auto found = copies_.find(index); found != copies_.end())
      return found->second;
    Function function = whole_.functions[index];
    copyInvoked(function.body);
    excerpt_.functions.push_back(std::move(function));
    return copies_[index] = excerpt_.functions.size() - 1;
  }

private:
  void copyInvoked(Block& block) {
    for (Statement& statement : block) {
      if (statement.kind == Statement::Invoke)
        statement.index = copy(statement.index);
      copyInvoked(statement.body);
      copyInvoked(statement.otherwise);
      for (Case& branch : statement.cases)
        copyInvoked(branch.body);
    }
  }

  const Plan& whole_;
  Plan& excerpt_;
  llvm::DenseMap<unsigned, unsigned> copies_;
};

} // namespace

Plan excerpt(const Plan& whole, llvm::ArrayRef<unsigned> passes, llvm::ArrayRef<unsigned> rules) {
  Plan result;
  Copier copier(whole, result);
  for (const unsigned pass : passes)
    result.trees.push_back(copier.copy(whole.trees[pass]));
  for (const unsigned rule : rules) {
    result.matches.push_back(copier.copy(whole.matches[rule]));
    result.rewrites.push_back(copier.copy(whole.rewrites[rule]));
  }
  return result;
}

Plan excerptBodies(const Plan& whole) {
  Plan result;
  Copier copier(whole, result);
  for (const unsigned body : whole.bodies)
    result.bodies.push_back(copier.copy(body));
  return result;
}

Plan excerptTypeFunction(const Plan& whole, size_t index) {
  Plan result;
  result.typeFunctions.push_back(Copier(whole, result).copy(whole.typeFunctions[index]));
  return result;
}

} // namespace rulec::plan
