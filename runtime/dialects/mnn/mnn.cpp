#include "runtime/dialects/mnn/mnn.h"

#include "runtime/dialects/mnn/inference.h"
#include "runtime/dialects/mnn/numerics.h"
#include "runtime/dialects/mnn/properties.h"
#include "runtime/dialects/mnn/property_changes.h"
#include "runtime/dialects/mnn/reader.h"
#include "runtime/dialects/mnn/records.h"
#include "runtime/dialects/mnn/writer.h"
#include "runtime/dialects/stack.h"
#include "runtime/ir/planned_change.h"

RULEC_DECLARE_BODIES(mnn)

namespace rulec::mnn_format {
namespace {

class MnnDialect final : public Dialect {
public:
  llvm::StringRef name() const override { return "mnn"; }

  std::vector<llvm::StringRef> opNames() const override { return choices("OpType").names.members; }
  llvm::ArrayRef<const OpSchema*> versionsOf(Name op) const override {
    const OpType* type = findOp(op);
    return type ? llvm::ArrayRef(type->onlyVersion) : llvm::ArrayRef<const OpSchema*>();
  }
  /// Older runtimes know the number of Identity as another op.
  Name identityOp() const override { return {}; }
  const OpBodies* bodies() const override { return bodiesIn(rules::mnnBodies(name())); }

  llvm::ArrayRef<Parameter> valueProperties() const override { return properties(); }
  llvm::ArrayRef<const Enumeration*> enumerations() const override { return parameterEnumerations(); }

  llvm::Error inferResultTypes(const Node& node, llvm::MutableArrayRef<Type> types) const override {
    inferResults(node, types);
    return llvm::Error::success();
  }
  void weighStatedSizes(Model& model) const override { presumeInputSizes(model); }

  Influence influenceOf(const Use& operand) const override { return mnn_format::influenceOf(operand); }

  llvm::Error settleProperties(Value& built, const Value* replaced) const override {
    // A scale that a value has counts for more than one that its operands may lend it.
    if (replaced && isScaleUnknown(built) && scaleOf(*replaced) > 0)
      copyProperties(built, *replaced, *findProperty(*this, Name("scale")));
    if (replaced)
      inheritProperties(built, *replaced);
    if (built.constant)
      dropDerivedProperties(built);
    return llvm::Error::success();
  }

  /// A constant cannot be packed, and so cannot take the place of a value that is.
  bool allows(const PlannedChange& change) const override {
    const auto becomesConstant = [&](const Use& use) {
      const Value* after = change.valueAfter(use);
      return after && after->constant && formatOf(*after) != "NCHW" && formatOf(*after) != "NHWC";
    };
    return llvm::none_of(change.replaced, [&](const Value* old) {
      return formatOf(*old) == "NC4HW4" && llvm::any_of(old->uses(), becomesConstant);
    });
  }

  bool guards(Name /*op*/) const override { return true; }
  bool mayForbid(llvm::ArrayRef<Node*> /*built*/, const Value& /*old*/,
                 const Value& substitute) const override {
    return substitute.constant != nullptr;
  }

  /// What the op of a value is known to do stands: it has set the format, and may pass on a scale.
  void takeProperties(Value& value, const Value& original) const override {
    if (!value.producer()->isOp() || formatOf(value).empty())
      setFormat(value, formatOf(original));
    // With defaults for its other fields, a table would be written for a scale that is only feared.
    if (mayBeRounded(original) && !isScaleUnknown(original))
      copyProperties(value, original, quantizationProperties());
    else if (isScaleUnknown(original))
      setScaleUnknown(value);
  }

  llvm::Error checkPropertyChange(const Value& before, const Value& after) const override {
    return mnn_format::checkPropertyChange(before, after);
  }

  bool recordsAgree(const Value& old, const Value& substitute) const override {
    return propertiesAgree(old, substitute);
  }
};

class MnnFormat final : public Format {
public:
  llvm::StringRef extension() const override { return ".mnn"; }
  llvm::Expected<std::unique_ptr<Model>> read(llvm::StringRef path, const Limits& limits) const override {
    return readModel(path, limits);
  }

private:
  std::string weightsPathFor(llvm::StringRef path) const override { return sideFilePathFor(path); }
  std::vector<FileStamp> dataFilesOf(const Model& model) const override {
    return recordOf(model)->sideFile.stamps();
  }
  llvm::Error addFiles(Model& model, Transaction& transaction) const override {
    return writeModel(model, transaction);
  }
};

} // namespace

const Dialect& dialect() {
  static const MnnDialect instance;
  return instance;
}

const Format& format() {
  static const MnnFormat instance;
  return instance;
}

} // namespace rulec::mnn_format

namespace rulec::stacks {

Stack mnn() { return {{&mnn_format::dialect()}, {&mnn_format::format()}}; }

} // namespace rulec::stacks
