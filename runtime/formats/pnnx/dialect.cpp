#include "runtime/formats/pnnx/op_table.h"
#include "runtime/formats/pnnx/pnnx.h"
#include "runtime/formats/pnnx/spelling.h"
#include "runtime/ir/arguments.h"
#include "runtime/support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSwitch.h>

namespace rulec::pnnx {
namespace {

using Kind = ArgumentKind;
using Shape = llvm::SmallVector<Dim>;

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

class Op {
public:
  Op(Name name, const Family& family, Arena& arena) {
    schema_.name = name;
    schema_.native = &native_;
    schema_.isDeterministic = !name.str().starts_with("torch.randn") && name.str() != "torch.normal" &&
                              !(name.str().starts_with("F.") && name.str().contains("dropout"));
    native_.inference = family.inference;
    const auto [parameters, results] = family.signature.split(" -> ");
    for (const llvm::StringRef word : llvm::split(parameters, ' ')) {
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
  void addParameter(llvm::StringRef word, Arena& arena) {
    auto [declaration, whenAbsent] = word.split('=');
    Parameter parameter;
    parameter.presence = whenAbsent.empty() ? takePresence(declaration) : Presence::Optional;
    const bool isWeight = declaration.consume_front("@");
    const auto [key, kind] = declaration.split(':');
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
        operand.name = Name(fmt::format("{}_operand", key));
    schema_.parameters.push_back(parameter);
    native_.spellings.push_back({key, whenAbsent, isWeight && !whenAbsent.empty()});
  }

  OpSchema schema_;
  NativeOp native_;
  const OpSchema* onlyVersion_ = &schema_;
};

std::optional<llvm::ArrayRef<int64_t>> intsOf(const Node& node, llvm::StringRef name, Arena& arena) {
  const auto list = readArgumentAs<List<int64_t>>(node, Name(name), Kind::Ints, arena);
  return list ? std::optional(list->array()) : std::nullopt;
}

std::optional<size_t> axisOf(std::optional<int64_t> axis, llvm::ArrayRef<Dim> shape) {
  const int64_t rank = std::ssize(shape);
  return axis && *axis >= -rank && *axis < rank ? std::optional<size_t>((*axis + rank) % rank) : std::nullopt;
}

std::optional<Shape> permuted(const Node& node, llvm::ArrayRef<Dim> from, Arena& arena) {
  const auto order = intsOf(node, "dims", arena);
  if (!order || order->size() != from.size())
    return std::nullopt;
  Shape shape;
  for (const int64_t dim : *order) {
    const std::optional<size_t> axis = axisOf(dim, from);
    if (!axis)
      return std::nullopt;
    shape.push_back(from[*axis]);
  }
  return shape;
}

std::optional<Shape> transposed(const Node& node, llvm::ArrayRef<Dim> from, Arena& arena) {
  const auto first = axisOf(readArgumentAs<int64_t>(node, Name("dim0"), Kind::Int, arena), from);
  const auto second = axisOf(readArgumentAs<int64_t>(node, Name("dim1"), Kind::Int, arena), from);
  if (!first || !second)
    return std::nullopt;
  Shape shape(from);
  std::swap(shape[*first], shape[*second]);
  return shape;
}

std::optional<Shape> reshaped(const Node& node, const Type& from, DimTable& dims, Arena& arena) {
  const auto sizes = intsOf(node, "shape", arena);
  if (!sizes)
    return std::nullopt;
  Dim rest = from.hasRank && llvm::count(*sizes, -1) == 1 ? Dim::number(1) : Dim();
  for (const Dim dim : from.shape)
    rest = dims.multiply(rest, dim);
  for (const int64_t size : *sizes)
    if (size != -1)
      rest = size > 0 ? dims.divideExactly(rest, Dim::number(size)) : Dim();
  return llvm::to_vector_of<Dim>(
      llvm::map_range(*sizes, [&](int64_t size) { return size < 0 ? rest : Dim::number(size); }));
}

class PnnxDialect final : public Dialect {
public:
  PnnxDialect() {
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

  llvm::StringRef name() const override { return "pnnx"; }
  std::vector<llvm::StringRef> opNames() const override { return names_; }
  llvm::ArrayRef<const OpSchema*> versionsOf(Name op) const override {
    const auto found = ops_.find(op.str());
    return found == ops_.end() ? llvm::ArrayRef<const OpSchema*>() : found->second.versions();
  }
  const OpSchema* schemaAt(Name op, const Opsets& /*opsets*/) const override {
    return versionsOf(op).empty() ? nullptr : versionsOf(op).front();
  }
  Opsets defaultOpsets() const override { return {}; }
  /// pnnx leaves no nn.Identity in its files, so their readers need not know it.
  Name identityOp() const override { return {}; }

  /// Files state their shapes, so this covers only what rules build most.
  llvm::Error inferResultTypes(const Node& node, llvm::MutableArrayRef<Type> types) const override {
    const Inference inference = static_cast<const NativeOp*>(node.schema->native)->inference;
    if (inference == Inference::None || types.empty())
      return llvm::Error::success();
    const Type& from = node.operand(0)->type;
    DimTable& dims = node.graph()->model().dims();
    Arena arena;
    std::optional<Shape> shape;
    if (inference == Inference::Reshape)
      shape = reshaped(node, from, dims, arena);
    else if (from.hasRank && inference == Inference::Permute)
      shape = permuted(node, from.shape.array(), arena);
    else if (from.hasRank && inference == Inference::Transpose)
      shape = transposed(node, from.shape.array(), arena);
    else if (from.hasRank)
      shape = Shape(from.shape.array());
    // Some functions turn integers into floats.
    const DType dtype =
        inference != Inference::Elementwise || isFloat(from.dtype) ? from.dtype : DType::Unknown;
    types[0] = shape ? Type::ranked(dtype, *shape, dims) : Type::unranked(dtype);
    return llvm::Error::success();
  }

private:
  void add(Name op, const Family& family) {
    ops_.try_emplace(op.str(), op, family, arena_);
    names_.push_back(op.str());
  }

  Arena arena_;
  llvm::StringMap<Op> ops_;
  std::vector<llvm::StringRef> names_;
};

} // namespace

const Dialect& dialect() {
  static const PnnxDialect instance;
  return instance;
}

} // namespace rulec::pnnx
