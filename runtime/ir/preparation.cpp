#include "runtime/ir/preparation.h"

#include "runtime/support/error.h"

namespace rulec {

llvm::Error Dialect::checkPreparation(const Model& /*model*/,
                                      const prepare::Preparation& /*preparation*/) const {
  return failure("a model of the dialect {} cannot be frozen, converted or given sizes", name());
}

llvm::Error prepare::checkPreparation(const Model& model, const Preparation& preparation) {
  return preparation.empty() ? llvm::Error::success() : model.dialect().checkPreparation(model, preparation);
}

llvm::Error prepare::prepareModel(Model& model, const Preparation& preparation) {
  if (llvm::Error error = checkPreparation(model, preparation))
    return error;
  return preparation.empty() ? llvm::Error::success() : model.dialect().applyPreparation(model, preparation);
}

} // namespace rulec
