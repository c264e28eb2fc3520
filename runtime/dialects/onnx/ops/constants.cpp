// Ops that hold a value, or take theirs from a shape.
#include "runtime/dialects/onnx/ops/support/defaults.h"
#include "runtime/dialects/onnx/ops/support/family.h"
#include "runtime/ir/geometry.h"
#include "runtime/kernels/elements.h"
#include "runtime/kernels/movement.h"
#include "runtime/support/error.h"
#include "runtime/tensor/strings.h"

namespace rulec::onnx_format {
namespace {

// Constant

constexpr ParameterNotes constantParameters = {
    note("sparse_value", Kind::Opaque), note("value_float", Kind::Float), note("value_floats", Kind::Floats),
    note("value_int", Kind::Int),       note("value_ints", Kind::Ints),   note("value_string", Kind::Str),
    note("value_strings", Kind::Strs),
};

/// The value of a Constant that is given as numbers or strings.
std::optional<Tensor> tensorOfElements(const Attribute& attribute) {
  const bool isVector = isList(attribute.kind);
  const List<Word> list = isVector ? attribute.as<List<Word>>() : List<Word>();
  llvm::SmallVector<Word> elements(list.begin(), list.end());
  Tensor::Shape shape;
  if (isVector)
    shape.push_back(std::ssize(elements));
  else
    elements.push_back(attribute.value);

  std::string bytes;
  const auto append = [&](auto element) {
    bytes.append(reinterpret_cast<const char*>(&element), sizeof(element));
  };
  switch (isVector ? elementKind(attribute.kind) : attribute.kind) {
  case ArgumentKind::Int:
    for (const Word element : elements)
      append(fromWord<int64_t>(element));
    return Tensor::copy(DType::I64, shape, bytes);
  case ArgumentKind::Float:
    for (const Word element : elements)
      append(static_cast<float>(fromWord<double>(element)));
    return Tensor::copy(DType::F32, shape, bytes);
  case ArgumentKind::Str:
    for (const Word element : elements)
      appendStringElement(bytes, fromWord<Text>(element).str());
    return Tensor::copy(DType::String, shape, bytes);
  default:
    return std::nullopt;
  }
}

const Tensor* literalOfConstant(const Node& node) {
  if (node.attributes().size() != 1 || node.results().size() != 1)
    return nullptr;
  if (node.result()->constant)
    return node.result()->constant;
  const Attribute& attribute = node.attributes().front();
  const Parameter* parameter = node.schema->find(attribute.name);
  if (!parameter || parameter->kind != attribute.kind)
    return nullptr;
  if (attribute.kind == ArgumentKind::Tensor)
    return attribute.as<const Tensor*>();
  std::optional<Tensor> tensor = tensorOfElements(attribute);
  return tensor ? node.graph()->model().save(std::move(*tensor)) : nullptr;
}

llvm::Error checkConstant(Site& site) {
  return site.node.attributes().size() == 1 ? llvm::Error::success()
                                            : failure("Constant takes exactly one attribute");
}

bool inferConstant(Site& site) {
  if (const Tensor* value = literalOfConstant(site.node))
    site.types.front() = Type::of(*value, site.dims);
  return true;
}

// ConstantOfShape

const Tensor* floatZero() {
  static const Tensor tensor = Tensor::view(DType::F32, {1}, llvm::StringRef("\0\0\0\0", 4));
  return &tensor;
}

bool inferConstantOfShape(Site& site) {
  static const Name value("value");
  const std::optional<Dims> result = site.list("input");
  const Attribute* attribute = site.node.attribute(value);
  const Tensor* fill = attribute ? attribute->as<const Tensor*>() : nullptr;
  if (!result || (fill && fill->elementCount() != 1))
    return false;
  site.setDType(fill ? fill->dtype() : DType::F32);
  const std::optional<int64_t> number = fill ? kernels::intAt(*fill, 0) : std::nullopt;
  return site.yield(*result, Dims(smallCount(*result).value_or(0), number ? Dim::number(*number) : Dim()));
}

MaybeTensor computeConstantOfShape(Call& call) {
  const Tensor* given = call.tensor("value");
  const Tensor value = given ? *given : *kernels::zeroOf(DType::F32);
  if (value.elementCount() != 1)
    return std::nullopt;
  return kernels::broadcastTo(value.withShape({}), call.integers("input"), call.limits());
}

// Shape and Size

Default shapeEnd(const Node& node, Arena& /*arena*/) {
  const Count rank = rankOf(node);
  return rank ? Default(toWord<int64_t>(*rank)) : std::nullopt;
}

/// The sizes from `start` up to `end`.
template <typename Size>
llvm::ArrayRef<Size> measuredSizes(llvm::ArrayRef<Size> shape, int64_t start, int64_t end, DimTable& dims) {
  const geometry::Span axes = geometry::sliceAxis(
      Dim::number(std::ssize(shape)), {geometry::sliceBound(start), geometry::sliceBound(end)}, dims);
  return shape.slice(axes.start.value(), axes.length.value());
}

bool inferShape(Site& site) {
  const std::optional<Dims> shape = site.shape();
  if (!shape)
    return false;
  const Dims sizes(measuredSizes<Dim>(*shape, site.integer("start").value_or(0),
                                      site.integer("end").value_or(INT64_MAX), site.dims));
  return site.yield(Dim::number(std::ssize(sizes)), sizes);
}

MaybeTensor computeShape(Call& call) {
  const Ints sizes = measuredSizes(call[0].shape(), call.integer("start"), call.integer("end"), call.dims());
  return kernels::fromInts(std::ssize(sizes), sizes);
}

bool inferSize(Site& site) {
  const std::optional<Dims> sizes = site.shape();
  return sizes && site.yield({}, Dims{site.dims.product(*sizes)});
}

MaybeTensor computeSize(Call& call) {
  return kernels::fromInts({}, static_cast<int64_t>(call[0].elementCount()));
}

} // namespace

llvm::ArrayRef<OpRecord> constantOps() {
  static constexpr OpRecord records[] = {
      {.ops = "Constant",
       .traits = movesData,
       .parameters = constantParameters,
       .check = checkConstant,
       .infer = inferConstant,
       .literal = literalOfConstant},
      {.ops = "ConstantOfShape",
       .traits = movesData,
       .parameters = {note("input", Kind::Ints), note("value", Kind::Tensor).defaultsTo(floatZero)},
       .infer = inferConstantOfShape,
       .compute = computeConstantOfShape},
      {.ops = "Shape",
       .traits = movesData,
       .parameters = {note("end", Kind::Int).defaultsTo(shapeEnd), note("start", Kind::Int).whereMissing(0)},
       .infer = inferShape,
       .compute = computeShape,
       .influence = influence::lost},
      {.ops = "Size",
       .traits = movesData,
       .infer = inferSize,
       .compute = computeSize,
       .influence = influence::lost},
  };
  return records;
}

} // namespace rulec::onnx_format
