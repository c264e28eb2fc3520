#include "runtime/dialects/webdnn/webdnn.h"

#include "runtime/dialects/stack.h"
#include "runtime/dialects/webdnn/numerics.h"
#include "runtime/ir/model.h"
#include "runtime/support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

RULEC_DECLARE_BODIES(webdnn)

namespace rulec::webdnn {
namespace {

using Kind = ArgumentKind;
using Attributes = std::vector<std::pair<llvm::StringRef, Kind>>;

/// Ops with one signature. In the lists of operands and results, `*` marks any number.
struct Family {
  llvm::StringRef ops;
  llvm::StringRef operands;
  Attributes attributes = {};
  llvm::StringRef results = "y";
};

std::vector<Family> families() {
  const Attributes window{
      {"ksize", Kind::Ints}, {"stride", Kind::Ints}, {"padding", Kind::Ints}, {"dilation_rate", Kind::Ints}};
  const Attributes undilated(window.begin(), window.end() - 1);
  return {
      {"ConvertRtoRGBA ConvertRGBAtoR Transpose Abs Acos Acosh Asin Asinh Atan Atanh Cos Cosh Elu Exp "
       "HardSigmoid Log Relu Rsqrt Sigmoid Sin Sinh Softsign Sqrt Tan Tanh",
       "x0"},
      {"ElementwiseAdd ElementwiseMul ElementwiseDiv ElementwisePow Greater GreaterEqual", "x0 x1"},
      {"Select", "x0 x1 x2"},
      {"ScalarAdd ScalarMul ScalarPow", "x0", {{"value", Kind::Float}}},
      {"ScalarAffine", "x0", {{"scale", Kind::Float}, {"bias", Kind::Float}}},
      {"ClippedRelu", "x0", {{"cap", Kind::Float}}},
      {"LeakyRelu", "x0", {{"slope", Kind::Float}}},
      {"Softplus", "x0", {{"beta", Kind::Float}}},
      {"ThresholdRelu", "x0", {{"threshold", Kind::Float}}},
      {"Broadcast Reshape ReinterpretAxis", "x"},
      {"Softmax Sum Prod Min Max ArgMin ArgMax", "x", {{"axis", Kind::Str}}},
      {"Normalize", "x", {{"axis", Kind::Str}, {"eps", Kind::Float}}},
      {"Concat", "*xs", {{"axis", Kind::Str}}},
      {"SplitAxis", "x", {{"sections", Kind::Ints}, {"axis", Kind::Str}}, "*ys"},
      {"Depth2Space Space2Depth", "x", {{"r", Kind::Int}}},
      {"ZeroPadding1D ZeroPadding2D", "x", {{"padding", Kind::Ints}}},
      {"Tensordot", "A B", {{"axes_a", Kind::Strs}, {"axes_b", Kind::Strs}}, "C"},
      {"Linear Embedding", "x w"},
      {"Im2Col", "im", window, "col"},
      {"Col2Im", "col", undilated, "im"},
      {"Convolution2D", "x w", window},
      {"Deconvolution2D", "x w", undilated},
      {"MaxPooling2D AveragePooling2D Unpooling2D", "x", undilated},
  };
}

Presence takePresence(llvm::StringRef& name) {
  return name.consume_front("*") ? Presence::Variadic : Presence::Required;
}

OpSchema makeSchema(llvm::StringRef op, const Family& family) {
  OpSchema schema;
  schema.name = Name(op);
  schema.isCommutative = op == "ElementwiseAdd" || op == "ElementwiseMul";
  for (llvm::StringRef name : llvm::split(family.operands, ' ')) {
    Parameter& operand = schema.parameters.emplace_back();
    operand.presence = takePresence(name);
    operand.name = Name(name);
    operand.position = schema.operandCount++;
    operand.dtypes = {DType::F32};
  }
  for (const auto& [name, kind] : family.attributes) {
    Parameter& attribute = schema.parameters.emplace_back();
    attribute.name = Name(name);
    attribute.storage = Storage::Attribute;
    attribute.kind = kind;
    attribute.presence = Presence::Optional;
  }
  llvm::StringRef name = family.results;
  ResultSchema& result = schema.results.emplace_back();
  result.presence = takePresence(name);
  result.name = Name(name);
  return schema;
}

struct Catalog {
  struct Op {
    OpSchema schema;
    const OpSchema* onlyVersion = nullptr;
  };

  Catalog() {
    for (const Family& family : families()) {
      for (const llvm::StringRef op : llvm::split(family.ops, ' ')) {
        Op& entry = ops[op];
        entry.schema = makeSchema(op, family);
        entry.onlyVersion = &entry.schema;
        names.push_back(op);
      }
    }
  }

  llvm::StringMap<Op> ops;
  std::vector<llvm::StringRef> names;
};

const Catalog& catalog() {
  static const Catalog instance;
  return instance;
}

class WebDnnDialect final : public Dialect {
public:
  WebDnnDialect() {
    properties_[0].name = Name("mode");
    properties_[0].kind = Kind::Str;
    properties_[0].enumeration = &mode_;
    properties_[0].fixedDefault = toWord(Text::copy(arena_, "R"));
    properties_[1].name = Name("order");
    properties_[1].kind = Kind::Strs;
    properties_[1].fixedDefault = toWord(List<Text>());
  }

  llvm::StringRef name() const override { return "webdnn"; }
  std::vector<llvm::StringRef> opNames() const override { return catalog().names; }
  llvm::ArrayRef<const OpSchema*> versionsOf(Name op) const override {
    const auto found = catalog().ops.find(op.str());
    return found == catalog().ops.end() ? llvm::ArrayRef<const OpSchema*>()
                                        : llvm::ArrayRef(found->second.onlyVersion);
  }
  /// Between equal orders, a Transpose copies.
  Name identityOp() const override { return identity_; }
  const OpBodies* bodies() const override { return bodiesIn(rules::webdnnBodies(name())); }
  llvm::ArrayRef<Parameter> valueProperties() const override { return properties_; }
  llvm::ArrayRef<const Enumeration*> enumerations() const override { return enumerations_; }

  llvm::Error inferResultTypes(const Node& node, llvm::MutableArrayRef<Type> types) const override {
    llvm::fill(types, Type::unranked(DType::F32));
    inferByBody(node, types);
    return llvm::Error::success();
  }

  llvm::Error checkPropertyChange(const Value& before, const Value& after) const override {
    const Parameter& order = properties_[1];
    if (readUnlessDefault(before, order) && !sameProperties(before, after, order))
      return failure("its shape goes by the order that it has; a Transpose gives it another");
    return llvm::Error::success();
  }

  Influence influenceOf(const Use& operand) const override { return webdnn::influenceOf(operand); }

private:
  Arena arena_;
  Name identity_{"Transpose"};
  Enumeration mode_{"Mode", {"R", "RGBA"}};
  std::array<const Enumeration*, 1> enumerations_{&mode_};
  std::array<Parameter, 2> properties_;
};

} // namespace

const Dialect& dialect() {
  static const WebDnnDialect instance;
  return instance;
}

} // namespace rulec::webdnn

namespace rulec::stacks {

Stack webdnn() { return {{&webdnn::dialect()}}; }

} // namespace rulec::stacks
