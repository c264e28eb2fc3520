#include "runtime/dialects/custom/custom.h"

#include "runtime/dialects/stack.h"

namespace rulec::custom {
namespace {

class CustomDialect final : public Dialect {
public:
  llvm::StringRef name() const override { return "custom"; }
  std::vector<llvm::StringRef> opNames() const override { return {}; }
  llvm::ArrayRef<const OpSchema*> versionsOf(Name /*op*/) const override { return {}; }
  Name identityOp() const override { return {}; }
  llvm::Error inferResultTypes(const Node& /*node*/, llvm::MutableArrayRef<Type> /*types*/) const override {
    return llvm::Error::success();
  }
  /// The host may store doubles, and must get back what it gave.
  double roundAttribute(double value) const override { return value; }
};

} // namespace

const Dialect& dialect() {
  static const CustomDialect instance;
  return instance;
}

} // namespace rulec::custom

namespace rulec::stacks {

Stack custom() { return {{&custom::dialect()}}; }

} // namespace rulec::stacks
