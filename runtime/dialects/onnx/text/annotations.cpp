#include "runtime/dialects/onnx/text/annotations.h"

#include "runtime/dialects/onnx/text/scan.h"
#include "runtime/support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <onnx/onnx_pb.h>

namespace rulec::onnx_format {
namespace {

constexpr llvm::StringLiteral annotationMark = "#@ ";

/// Has no quote or line break inside.
std::string inQuotes(llvm::StringRef text) {
  std::string quoted = "\"";
  llvm::raw_string_ostream stream(quoted);
  llvm::printEscapedString(text, stream);
  return quoted + '"';
}

/// Undoes `inQuotes` for the next string in `rest`.
std::string takeQuoted(llvm::StringRef& rest) {
  llvm::StringRef escaped;
  std::tie(escaped, rest) = rest.split('"').second.split('"');
  std::string text;
  while (!escaped.empty()) {
    uint8_t byte = escaped.front();
    escaped = escaped.drop_front();
    if (byte == '\\' && !escaped.consume_front("\\") && escaped.size() >= 2 &&
        llvm::tryGetHexFromNibbles(escaped[0], escaped[1], byte))
      escaped = escaped.drop_front(2);
    text += static_cast<char>(byte);
  }
  return text;
}

/// Calls `visit` with each part of a model that can be annotated, and its place. Places go by names, so that
/// they stay true when the text is edited.
template <typename Visit> class PlaceWalker {
public:
  explicit PlaceWalker(Visit visit) : visit_(visit) {}

  void walk(onnx::ModelProto& model) {
    walk(*model.mutable_graph(), "graph");
    for (onnx::FunctionProto& function : *model.mutable_functions())
      walk(function, fmt::format("function {} {} {}", inQuotes(function.domain()), inQuotes(function.name()),
                                 inQuotes(function.overload())));
  }

private:
  static llvm::StringRef nameOf(const auto& proto) { return proto.name(); }
  static llvm::StringRef nameOf(const onnx::NodeProto& node) {
    return node.output().empty() ? llvm::StringRef() : node.output(0);
  }

  void walkAll(auto& protos, const std::string& owner, const char* kind) {
    llvm::StringMap<size_t> counts;
    for (auto& proto : protos) {
      const size_t count = ++counts[nameOf(proto)];
      walk(proto, fmt::format("{} {} {}{}", owner, kind, inQuotes(nameOf(proto)),
                              count > 1 ? fmt::format(" {}", count) : ""));
    }
  }

  void walk(onnx::GraphProto& graph, const std::string& place) {
    visit_(graph, place);
    walkAll(*graph.mutable_input(), place, "input");
    walkAll(*graph.mutable_output(), place, "output");
    walkAll(*graph.mutable_value_info(), place, "value");
    walkAll(*graph.mutable_initializer(), place, "initializer");
    walkAll(*graph.mutable_node(), place, "node");
  }

  void walk(onnx::FunctionProto& function, const std::string& place) {
    visit_(function, place);
    walkAll(*function.mutable_attribute_proto(), place, "attribute");
    walkAll(*function.mutable_node(), place, "node");
  }

  void walk(onnx::NodeProto& node, const std::string& place) {
    visit_(node, place);
    walkAll(*node.mutable_attribute(), place, "attribute");
  }

  void walk(onnx::AttributeProto& attribute, const std::string& place) {
    visit_(attribute, place);
    if (attribute.has_t())
      walk(*attribute.mutable_t(), place + " tensor");
    if (attribute.has_g())
      walk(*attribute.mutable_g(), place + " graph");
    walkAll(*attribute.mutable_tensors(), place, "tensor");
    walkAll(*attribute.mutable_graphs(), place, "graph");
  }

  void walk(onnx::TensorProto& tensor, const std::string& place) { visit_(tensor, place); }

  void walk(onnx::ValueInfoProto& info, const std::string& place) {
    visit_(info, place);
    if (!info.has_type())
      return;
    onnx::TypeProto& type = *info.mutable_type();
    visit_(type, place + " type");
    if (type.tensor_type().has_shape())
      for (auto [axis, dim] : llvm::enumerate(*type.mutable_tensor_type()->mutable_shape()->mutable_dim()))
        visit_(dim, fmt::format("{} axis {}", place, axis));
  }

  Visit visit_;
};

template <typename Proto>
concept HasDocString = requires(Proto proto) { proto.doc_string(); };
template <typename Proto>
concept HasMetadata = requires(Proto proto) { proto.metadata_props(); };
template <typename Proto>
concept HasDenotation = requires(Proto proto) { proto.denotation(); };

template <typename Proto> void takeFrom(Proto& proto, const std::string& place, std::string& lines) {
  const auto add = [&](const char* field, const std::string& strings) {
    lines += fmt::format("{}{}: {} {}\n", annotationMark.str(), place, field, strings);
  };
  if constexpr (HasDocString<Proto>) {
    if (!proto.doc_string().empty())
      add("doc_string", inQuotes(proto.doc_string()));
    proto.clear_doc_string();
  }
  if constexpr (HasMetadata<Proto>) {
    for (const onnx::StringStringEntryProto& entry : proto.metadata_props())
      add("metadata", inQuotes(entry.key()) + " " + inQuotes(entry.value()));
    proto.clear_metadata_props();
  }
  if constexpr (HasDenotation<Proto>) {
    if (!proto.denotation().empty())
      add("denotation", inQuotes(proto.denotation()));
    proto.clear_denotation();
  }
  if constexpr (std::is_same_v<Proto, onnx::FunctionProto>) {
    for (const onnx::ValueInfoProto& info : proto.value_info())
      add("value_info", inQuotes(info.SerializeAsString()));
    proto.clear_value_info();
  }
}

/// `entry` is what follows the place.
template <typename Proto> void restoreTo(Proto& proto, llvm::StringRef entry) {
  if constexpr (HasDocString<Proto>)
    if (entry.consume_front("doc_string"))
      proto.set_doc_string(takeQuoted(entry));
  if constexpr (HasMetadata<Proto>) {
    if (entry.consume_front("metadata")) {
      onnx::StringStringEntryProto& added = *proto.add_metadata_props();
      added.set_key(takeQuoted(entry));
      added.set_value(takeQuoted(entry));
    }
  }
  if constexpr (HasDenotation<Proto>)
    if (entry.consume_front("denotation"))
      proto.set_denotation(takeQuoted(entry));
  if constexpr (std::is_same_v<Proto, onnx::FunctionProto>)
    if (onnx::ValueInfoProto info;
        entry.consume_front("value_info") && info.ParseFromString(takeQuoted(entry)))
      *proto.add_value_info() = std::move(info);
}

void forEachComment(llvm::StringRef text, llvm::function_ref<void(llvm::StringRef)> visit) {
  findInCode(text, 0, [](size_t) { return false; }, visit);
}

} // namespace

std::string takeAnnotations(onnx::ModelProto& model) {
  std::string lines;
  PlaceWalker([&](auto& proto, const std::string& place) { takeFrom(proto, place, lines); }).walk(model);
  return lines;
}

void restoreAnnotations(llvm::StringRef text, onnx::ModelProto& model) {
  llvm::StringMap<llvm::SmallVector<llvm::StringRef, 1>> entries;
  forEachComment(text, [&](llvm::StringRef line) {
    if (!line.consume_front(annotationMark))
      return;
    const size_t colon = findInCode(line, 0, [&](size_t offset) { return line[offset] == ':'; });
    if (colon != llvm::StringRef::npos)
      entries[line.take_front(colon)].push_back(line.drop_front(colon + 1).ltrim());
  });
  if (entries.empty())
    return;
  PlaceWalker([&](auto& proto, const std::string& place) {
    for (const llvm::StringRef entry : entries.lookup(place))
      restoreTo(proto, entry);
  }).walk(model);
}

std::string commentsIn(llvm::StringRef text) {
  std::string lines;
  forEachComment(text, [&](llvm::StringRef line) {
    if (!line.starts_with(annotationMark))
      lines.append(line.rtrim()).push_back('\n');
  });
  return lines;
}

} // namespace rulec::onnx_format
