#include "runtime/dialects/onnx/dialect/protos.h"
#include "runtime/dialects/onnx/read/tensors.h"
#include "runtime/dialects/onnx/text/annotations.h"
#include "runtime/dialects/onnx/text/scan.h"
#include "runtime/dialects/onnx/text/text.h"
#include "runtime/support/error.h"

#include <fmt/ranges.h>
#include <onnx/defs/printer.h>

#include <locale>
#include <sstream>

namespace rulec::onnx_format {
namespace {

/// Brings a model into a form in which two are equal if they differ only in how they are encoded.
class Normalizer {
public:
  explicit Normalizer(onnx::ModelProto& model) {
    visit(*model.mutable_graph());
    visitAll(*model.mutable_functions());
    visitAll(*model.mutable_opset_import());
  }

  /// In the order in which they are printed.
  llvm::ArrayRef<const onnx::TensorProto*> tensors() const { return tensors_; }

private:
  template <typename Protos> void visitAll(Protos& protos) {
    for (auto& proto : protos)
      visit(proto);
  }

  static void visit(onnx::OperatorSetIdProto& opset) { opset.mutable_domain(); }

  void visit(onnx::GraphProto& graph) {
    graph.mutable_name();
    visitAll(*graph.mutable_input());
    visitAll(*graph.mutable_output());
    visitAll(*graph.mutable_value_info());
    visitAll(*graph.mutable_initializer());
    visitAll(*graph.mutable_node());
  }

  void visit(onnx::FunctionProto& function) {
    function.mutable_domain();
    function.mutable_overload();
    visitAll(*function.mutable_opset_import());
    visitAll(*function.mutable_attribute_proto());
    visitAll(*function.mutable_node());
  }

  void visit(onnx::NodeProto& node) {
    node.mutable_domain();
    node.mutable_overload();
    if (node.name().empty())
      node.clear_name();
    visitAll(*node.mutable_attribute());
  }

  void visit(onnx::AttributeProto& attribute) {
    if (attribute.i() == 0 || attribute.type() == onnx::AttributeProto::FLOAT)
      attribute.clear_i();
    if (llvm::bit_cast<uint32_t>(attribute.f()) == 0)
      attribute.clear_f();
    if (attribute.s().empty())
      attribute.clear_s();
    if (attribute.has_t())
      visit(*attribute.mutable_t());
    if (attribute.has_g())
      visit(*attribute.mutable_g());
    visitAll(*attribute.mutable_tensors());
    visitAll(*attribute.mutable_graphs());
  }

  static void visit(onnx::ValueInfoProto& info) { info.mutable_type(); }

  void visit(onnx::TensorProto& proto) {
    tensors_.push_back(&proto);
    proto.mutable_name();
    proto.clear_data_location();
    if (proto.data_type() == onnx::TensorProto::STRING)
      return;
    const std::string encoded = proto.SerializeAsString();
    ModelRecord noDataFiles;
    // A tensor that cannot be read stays as it is, and so differs from any that can.
    const std::optional<Tensor> tensor = llvm::expectedToOptional(readTensor(encoded, noDataFiles));
    if (!tensor)
      return;
    proto.clear_float_data();
    proto.clear_double_data();
    proto.clear_int32_data();
    proto.clear_int64_data();
    proto.clear_uint64_data();
    proto.set_raw_data(tensor->bytes().str());
  }

  std::vector<const onnx::TensorProto*> tensors_;
};

template <typename Element> std::string listOf(const std::string& bytes) {
  std::vector<Element> elements(bytes.size() / sizeof(Element));
  std::copy_n(bytes.data(), elements.size() * sizeof(Element), reinterpret_cast<char*>(elements.data()));
  return fmt::format(" {{{}}}", fmt::join(elements, ","));
}

/// The elements of a tensor for which ONNX's printer writes only an ellipsis. Narrow floats go by their bits.
std::optional<std::string> elidedElements(const onnx::TensorProto& tensor) {
  using onnx::TensorProto;
  switch (tensor.data_type()) {
  case TensorProto::FLOAT:
  case TensorProto::DOUBLE:
  case TensorProto::INT32:
  case TensorProto::INT64:
  case TensorProto::STRING:
    return std::nullopt;
  case TensorProto::INT8:
    return listOf<int8_t>(tensor.raw_data());
  case TensorProto::INT16:
    return listOf<int16_t>(tensor.raw_data());
  case TensorProto::UINT16:
  case TensorProto::FLOAT16:
  case TensorProto::BFLOAT16:
    return listOf<uint16_t>(tensor.raw_data());
  case TensorProto::UINT32:
    return listOf<uint32_t>(tensor.raw_data());
  case TensorProto::UINT64:
    return listOf<uint64_t>(tensor.raw_data());
  case TensorProto::COMPLEX64:
    return listOf<float>(tensor.raw_data());
  case TensorProto::COMPLEX128:
    return listOf<double>(tensor.raw_data());
  default:
    return listOf<uint8_t>(tensor.raw_data());
  }
}

std::string fillEllipses(llvm::StringRef text, llvm::ArrayRef<const onnx::TensorProto*> tensors) {
  constexpr llvm::StringLiteral ellipsis = "...";
  std::string filled;
  for (const onnx::TensorProto* tensor : tensors) {
    const std::optional<std::string> elements = elidedElements(*tensor);
    if (!elements)
      continue;
    const llvm::StringRef before = text.take_front(
        findInCode(text, 0, [&](size_t offset) { return text.substr(offset).starts_with(ellipsis); }));
    filled.append(before).append(*elements);
    text = text.substr(before.size() + ellipsis.size());
  }
  return filled.append(text);
}

/// Prints a float in the fewest digits that read back the same, and never like an integer, for which ONNX's
/// parser would make an attribute that its checker rejects.
class ExactFloats final : public std::num_put<char> {
public:
  /// A stream widens every float, so it cannot tell which numbers need the digits of a double.
  explicit ExactFloats(bool hasDoubles) : hasDoubles_(hasDoubles) {}

private:
  using std::num_put<char>::do_put;
  iter_type do_put(iter_type out, std::ios_base&, char, double value) const override {
    std::string digits = hasDoubles_ ? fmt::to_string(value) : fmt::to_string(static_cast<float>(value));
    if (digits.find_first_not_of("-0123456789") == std::string::npos)
      digits += ".0";
    return llvm::copy(digits, out);
  }

  bool hasDoubles_;
};

template <typename Proto> std::string print(const Proto& proto, const std::locale& locale) {
  std::ostringstream stream;
  stream.imbue(locale);
  stream << proto;
  return std::move(stream).str();
}

std::string printModel(onnx::ModelProto model) {
  const Normalizer normalized(model);
  const bool hasDoubles = llvm::any_of(normalized.tensors(), [](const onnx::TensorProto* tensor) {
    return tensor->data_type() == onnx::TensorProto::DOUBLE;
  });
  const std::locale locale(std::locale::classic(), new ExactFloats(hasDoubles));
  // The printer skips a function's attributes that have defaults, but copies the names of the others as they
  // are.
  for (onnx::FunctionProto& function : *model.mutable_functions())
    for (const onnx::AttributeProto& attribute : function.attribute_proto())
      function.add_attribute(print(attribute, locale));
  return fillEllipses(print(model, locale), normalized.tensors()) + "\n";
}

/// The first element of `before` that `after` does not have in its place.
template <typename Protos>
const typename Protos::value_type* firstChanged(const Protos& before, const Protos& after) {
  for (int i = 0; i < before.size(); ++i)
    if (i >= after.size() || before[i].SerializeAsString() != after[i].SerializeAsString())
      return &before[i];
  return nullptr;
}

std::string describeLoss(const onnx::ModelProto& before, const onnx::ModelProto& after) {
  if (before.graph().sparse_initializer_size() > 0)
    return "sparse initializers";
  if (before.graph().quantization_annotation_size() > 0)
    return "quantization annotations";
  if (const auto* tensor = firstChanged(before.graph().initializer(), after.graph().initializer()))
    return fmt::format("the initializer {:?}", tensor->name());
  if (const auto* node = firstChanged(before.graph().node(), after.graph().node()))
    return fmt::format("the {:?} node that gives {:?}", node->op_type(),
                       node->output_size() ? node->output(0) : "");
  if (const auto* function = firstChanged(before.functions(), after.functions()))
    return fmt::format("the function {:?}", function->name());
  return "all the fields of this model";
}

} // namespace

llvm::Expected<std::string> printText(llvm::StringRef model, const Limits& limits) {
  onnx::ModelProto before;
  if (llvm::Error error = parseModel(model, before))
    return error;
  const std::string annotations = takeAnnotations(before);
  std::string text = printModel(before) + annotations;

  llvm::Expected<std::string> parsed = parseText(text, limits);
  if (!parsed)
    return failure(
        "ONNX's text syntax cannot hold this model, so write it as .onnx; the text would fail at {}",
        llvm::toString(parsed.takeError()));
  onnx::ModelProto after;
  after.ParseFromString(*parsed);
  const bool keepsAnnotations = takeAnnotations(after) == annotations;
  for (onnx::ModelProto* side : {&before, &after})
    std::ignore = Normalizer(*side);
  if (!keepsAnnotations || before.SerializeAsString() != after.SerializeAsString())
    return failure("ONNX's text syntax cannot hold {}, so write the model as .onnx",
                   describeLoss(before, after));
  return text;
}

} // namespace rulec::onnx_format
