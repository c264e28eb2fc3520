#include "runtime/dialects/pnnx/convention.h"
#include "runtime/dialects/pnnx/last_operand.h"
#include "runtime/dialects/pnnx/numerics.h"
#include "runtime/dialects/pnnx/op_table.h"
#include "runtime/dialects/pnnx/pnnx.h"
#include "runtime/dialects/pnnx/spelling.h"
#include "runtime/dialects/stack.h"
#include "runtime/ir/op_body.h"
#include "runtime/support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSwitch.h>

RULEC_DECLARE_BODIES(pnnx)

namespace rulec::pnnx {
namespace {

using Kind = ArgumentKind;

/// The weights of later layers are kept, but rules cannot name them.
constexpr int recurrentLayers = 8;

Presence takePresence(llvm::StringRef& word) {
  if (word.consume_front("*"))
    return Presence::Variadic;
  return word.consume_back("?") ? Presence::Optional : Presence::Required;
}

Kind kindNamed(llvm::StringRef name) {
  const bool isList = name.consume_back("s");
  const Kind kind = llvm::StringSwitch<Kind>(name)
                        .Case("bool", Kind::Bool)
                        .Case("int", Kind::Int)
                        .Case("float", Kind::Float)
                        .Case("str", Kind::Str)
                        .Case("", Kind::Tensor);
  return isList ? listKind(kind) : kind;
}

/// The name in a word of a signature.
llvm::StringRef keyOf(llvm::StringRef word) {
  return word.ltrim("*@").take_until(
      [](char letter) { return llvm::is_contained({':', '=', '?', '|'}, letter); });
}

bool isParameter(llvm::StringRef word) { return word.contains(':'); }
bool isOperand(llvm::StringRef word) { return !isParameter(word) && !word.starts_with("@"); }

Name operandFor(llvm::StringRef key) { return Name(fmt::format("{}_operand", key)); }

class Op {
public:
  Op(Name name, const Family& family, Arena& arena) {
    schema_.name = name;
    schema_.native = &native_;
    schema_.isDeterministic = !name.str().starts_with("torch.randn") && name.str() != "torch.normal" &&
                              !(name.str().starts_with("F.") && name.str().contains("dropout"));
    const auto [parameters, results] = family.signature.split(" -> ");
    auto words = llvm::to_vector(llvm::split(parameters, ' '));
    const bool isFunction = !name.str().starts_with("nn.") && !name.str().starts_with("pnnx.") &&
                            !name.str().starts_with("torchvision.");
    const auto standIns = isFunction ? addStandIns(words, arena) : StandIns();
    for (const llvm::StringRef word : words) {
      const auto [stem, rest] = word.split('#');
      if (stem == word) {
        addParameter(word, arena);
        continue;
      }
      for (const int layer : llvm::seq(recurrentLayers))
        for (const char* direction : {"", "_reverse"})
          addParameter(llvm::StringRef(fmt::format("{}{}{}{}", stem, layer, direction, rest)).copy(arena),
                       arena);
    }
    for (Parameter& parameter : schema_.parameters)
      parameter.standIn = standIns.lookup(parameter.name.str());
    for (llvm::StringRef word : llvm::split(results.empty() ? "output" : results, ' ')) {
      ResultSchema& result = schema_.results.emplace_back();
      result.presence = takePresence(word);
      result.name = Name(word);
    }
  }
  Op(const Op&) = delete;
  Op& operator=(const Op&) = delete;

  llvm::ArrayRef<const OpSchema*> versions() const { return onlyVersion_; }

private:
  /// By parameter.
  using StandIns = llvm::SmallDenseMap<llvm::StringRef, Name>;

  /// Adds a word for each parameter that lacks one for an op to compute it by.
  static StandIns addStandIns(llvm::SmallVectorImpl<llvm::StringRef>& words, Arena& arena) {
    const auto operands = llvm::to_vector(llvm::ArrayRef(words).take_while(isOperand));
    const bool isVariadic = !operands.empty() && operands.back().starts_with("*");
    StandIns standIns;
    llvm::SmallVector<llvm::StringRef> added;
    for (const llvm::StringRef word : llvm::make_filter_range(words, isParameter)) {
      const llvm::StringRef key = keyOf(word);
      const bool isListed = llvm::is_contained(llvm::map_range(operands, keyOf), key);
      // Rules that find such a listed operand expect the parameter to be absent.
      if (isListed && (word.ends_with("?") || word.contains('=')))
        continue;
      const std::string flag = lastOperandFlag.str() + key.str();
      standIns[key] = isVariadic ? Name(flag) : operandFor(key);
      if (!isListed)
        added.push_back(llvm::StringRef(isVariadic ? flag + ":bool=False" : key.str() + "?").copy(arena));
    }
    words.insert(words.begin() + operands.size(), added.begin(), added.end());
    return standIns;
  }

  void addParameter(llvm::StringRef word, Arena& arena) {
    auto [declaration, whenAbsent] = word.split('=');
    Parameter parameter;
    parameter.presence = whenAbsent.empty() ? takePresence(declaration) : Presence::Optional;
    const bool isWeight = declaration.consume_front("@");
    const auto [keys, kind] = declaration.split(':');
    const auto [key, otherKey] = keys.split('|');
    parameter.name = Name(key);
    parameter.kind = kindNamed(kind);
    if (isWeight || !kind.empty())
      parameter.storage = Storage::Attribute;
    else
      parameter.position = schema_.operandCount++;
    if (!whenAbsent.empty() && whenAbsent != "None")
      parameter.fixedDefault = parseValue(whenAbsent, parameter.kind, arena);

    for (Parameter& operand : schema_.parameters)
      if (operand.name == parameter.name)
        operand.name = operandFor(key);
    schema_.parameters.push_back(parameter);
    native_.spellings.push_back(
        {key, key.starts_with(lastOperandFlag) ? "" : whenAbsent, isWeight && !whenAbsent.empty(), otherKey});
  }

  OpSchema schema_;
  NativeOp native_;
  const OpSchema* onlyVersion_ = &schema_;
};

struct Catalog {
  Catalog() {
    for (const Family& family : families()) {
      for (const llvm::StringRef op : llvm::split(family.ops, ' ')) {
        const auto [stem, rest] = op.split('#');
        if (stem == op)
          add(Name(op), family);
        else
          for (const int dimensions : {1, 2, 3})
            add(Name(fmt::format("{}{}{}", stem, dimensions, rest)), family);
      }
    }
  }

  void add(Name op, const Family& family) {
    ops.try_emplace(op.str(), op, family, arena);
    names.push_back(op.str());
  }

  Arena arena;
  llvm::StringMap<Op> ops;
  std::vector<llvm::StringRef> names;
};

const Catalog& catalog() {
  static const Catalog instance;
  return instance;
}

class PnnxDialect final : public Dialect, public CallConvention {
public:
  llvm::StringRef name() const override { return "pnnx"; }
  std::vector<llvm::StringRef> opNames() const override { return catalog().names; }
  llvm::ArrayRef<const OpSchema*> versionsOf(Name op) const override {
    const auto found = catalog().ops.find(op.str());
    return found == catalog().ops.end() ? llvm::ArrayRef<const OpSchema*>() : found->second.versions();
  }
  /// pnnx leaves no nn.Identity in its files, so their readers need not know it.
  Name identityOp() const override { return {}; }
  const OpBodies* bodies() const override { return bodiesIn(rules::pnnxBodies(name())); }

  llvm::Error inferResultTypes(const Node& node, llvm::MutableArrayRef<Type> types) const override {
    if (llvm::Error error = checkLastOperand(node))
      return error;
    inferByBody(node, types);
    return llvm::Error::success();
  }

  void simplify(const Node& node, BodyArguments& arguments, Arena& arena) const override {
    simplifyArguments(node, arguments, arena);
  }
  bool mayBeNotation(const Node& node) const override { return mayGiveNoTensor(node); }
  std::optional<llvm::SmallVector<Value*>> partsOf(const Value& value) const override {
    return elementsOfGroup(value);
  }

  Influence influenceOf(const Use& operand) const override { return pnnx::influenceOf(operand); }
};

} // namespace

const Dialect& dialect() {
  static const PnnxDialect instance;
  return instance;
}

} // namespace rulec::pnnx
