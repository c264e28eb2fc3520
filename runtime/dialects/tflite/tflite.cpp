#include "runtime/dialects/tflite/tflite.h"

#include "runtime/dialects/stack.h"
#include "runtime/dialects/tflite/numerics.h"
#include "runtime/dialects/tflite/preparation.h"
#include "runtime/dialects/tflite/quantization.h"
#include "runtime/dialects/tflite/quantization_flow.h"
#include "runtime/dialects/tflite/reader.h"
#include "runtime/dialects/tflite/requantization.h"
#include "runtime/dialects/tflite/result_types.h"
#include "runtime/dialects/tflite/sizes.h"
#include "runtime/dialects/tflite/stored_tensors.h"
#include "runtime/dialects/tflite/writer.h"

RULEC_DECLARE_BODIES(tflite)

namespace rulec::tflite_format {
namespace {

/// The catalog is built on first use, so that a run on another format does not pay for it.
class TFLiteDialect final : public Dialect, public SignatureKeeper {
public:
  explicit TFLiteDialect(Flavor flavor) : flavor_(flavor) {}

  llvm::StringRef name() const override { return nameOf(flavor_); }

  std::vector<llvm::StringRef> opNames() const override {
    std::vector<llvm::StringRef> names;
    for (const BuiltinOp& op : catalog().ops())
      names.push_back(op.schema.name.str());
    return names;
  }

  /// The versions of an op differ in what they accept, not in what they mean. The writer picks one.
  llvm::ArrayRef<const OpSchema*> versionsOf(Name op) const override { return catalog().versionsOf(op); }
  Name identityOp() const override { return {}; }
  const OpBodies* bodies() const override { return bodiesIn(rules::tfliteBodies(name())); }

  llvm::ArrayRef<Parameter> valueProperties() const override { return quantizationProperties(); }
  llvm::ArrayRef<const Enumeration*> enumerations() const override { return catalog().enumerations(); }

  llvm::Error inferResultTypes(const Node& node, llvm::MutableArrayRef<Type> types) const override {
    inferResults(node, types);
    return llvm::Error::success();
  }

  void weighStatedSizes(Model& model) const override { tflite_format::weighStatedSizes(model); }
  std::vector<Signature> signaturesOf(const Model& model) const override { return listSignatures(model); }

  llvm::Error checkPreparation(const Model& model, const prepare::Preparation& preparation) const override {
    return tflite_format::checkPreparation(model, preparation);
  }
  llvm::Error applyPreparation(Model& model, const prepare::Preparation& preparation) const override {
    return tflite_format::applyPreparation(model, preparation);
  }

  bool isFedByCaller(const Value& input) const override { return isListedInput(&input); }

  std::optional<Tensor> storedTensorOf(const Value& input) const override {
    return tflite_format::storedTensorOf(input, catalog());
  }

  Influence influenceOf(const Use& operand) const override { return tflite_format::influenceOf(operand); }

  llvm::Error settleProperties(Value& built, const Value* replaced) const override {
    return settleQuantization(built, replaced);
  }

  void takeProperties(Value& value, const Value& original) const override {
    takeQuantization(value, original);
  }

  llvm::Error checkPropertyChange(const Value& before, const Value& after) const override {
    return checkRequantization(before, after);
  }

  bool recordsAgree(const Value& old, const Value& substitute) const override {
    return Dialect::recordsAgree(old, substitute) && !hasOpaqueQuantization(old);
  }

private:
  const Catalog& catalog() const { return Catalog::of(flavor_); }

  Flavor flavor_;
};

class TFLiteFormat final : public Format {
public:
  explicit TFLiteFormat(Flavor flavor) : flavor_(flavor) {}

  llvm::StringRef extension() const override { return flavor_ == Flavor::TFLite ? ".tflite" : ".circle"; }

  llvm::Expected<std::unique_ptr<Model>> read(llvm::StringRef path, const Limits& limits) const override {
    return readModel(Catalog::of(flavor_), path, limits);
  }

private:
  llvm::Error addFiles(Model& model, Transaction& transaction) const override {
    return writeModel(Catalog::of(flavor_), model, transaction);
  }

  Flavor flavor_;
};

} // namespace

const Dialect& dialect(Flavor flavor) {
  static const TFLiteDialect tflite(Flavor::TFLite);
  static const TFLiteDialect circle(Flavor::Circle);
  return flavor == Flavor::TFLite ? tflite : circle;
}

const Format& format(Flavor flavor) {
  static const TFLiteFormat tflite(Flavor::TFLite);
  static const TFLiteFormat circle(Flavor::Circle);
  return flavor == Flavor::TFLite ? tflite : circle;
}

} // namespace rulec::tflite_format

namespace rulec::stacks {

Stack tflite() {
  using namespace tflite_format;
  using enum Flavor;
  return {{&dialect(TFLite), &dialect(Circle)},
          {&tflite_format::format(TFLite), &tflite_format::format(Circle)}};
}

} // namespace rulec::stacks
