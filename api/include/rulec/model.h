// Models, and views of what is in them. Ops, attributes and dtypes are spelled as in rules.
#pragma once

#include "rulec/formats.h"
#include "rulec/limits.h"
#include "rulec/result.h"

#include <compare>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace rulec {
class Graph;
class Node;
class Value;
} // namespace rulec

namespace rulec::api {

namespace detail {
struct Access;
struct ModelState;
} // namespace detail

/// A size: unknown, a number, or a symbol. A negative number counts as unknown.
using Dim = std::variant<std::monostate, int64_t, std::string>;

struct Type {
  Type() = default;
  explicit Type(std::string dtype) : dtype(std::move(dtype)) {}
  Type(std::string dtype, std::vector<Dim> shape) : dtype(std::move(dtype)), shape(std::move(shape)) {}

  /// Such as `f32`. Empty if it is not known.
  std::string dtype;
  /// Nothing if the rank is not known.
  std::optional<std::vector<Dim>> shape;
};

/// A view of an array. One that a model hands out lasts until rules next change the model.
struct Tensor {
  std::string dtype;
  std::vector<int64_t> shape;
  /// Row-major, little-endian, and not always aligned.
  std::span<const std::byte> bytes;
};

class Node;
class Subgraph;
class Value;

/// A dtype or a member of an enumeration is its name, and a list of bools is one of ints.
using Argument = std::variant<bool, int64_t, double, std::string, std::vector<int64_t>, std::vector<double>,
                              std::vector<std::string>, Tensor, Value>;
using Arguments = std::map<std::string, Argument, std::less<>>;
/// By the name of the attribute.
using Subgraphs = std::map<std::string, Subgraph, std::less<>>;

/// An edge of a graph. Like a `Node`, it is a cheap reference that stays valid as long as its model.
class Value {
public:
  /// An operand that is left out. It has no producer, and nothing is known of it.
  Value() = default;
  explicit operator bool() const { return value_ != nullptr; }
  auto operator<=>(const Value&) const = default;

  Node producer() const;
  /// Its place among the results of its producer.
  size_t index() const;
  /// Empty if it has none.
  std::string_view name() const;
  Type type() const;
  std::optional<Tensor> constant() const;
  /// Those that it sets, and the defaults of the rest: the dialect's, and those that rules have declared.
  Arguments properties() const;

private:
  friend detail::Access;

  detail::ModelState* model_ = nullptr;
  rulec::Value* value_ = nullptr;
};

class Node {
public:
  enum class Kind : uint8_t { Op, Input, Constant };

  auto operator<=>(const Node&) const = default;

  Kind kind() const;
  /// Empty unless it is an op.
  std::string_view op() const;
  std::vector<Value> operands() const;
  std::vector<Value> results() const;
  /// Those that it has, and the defaults of the rest, as far as an `Argument` can hold them.
  Arguments attributes() const;
  /// The graphs of a list go by `name[0]`, `name[1]` and so on.
  Subgraphs subgraphs() const;
  /// The subgraph that it stands in, or stood in; nothing for the main graph.
  std::optional<Subgraph> parent() const;

  /// For a node that a rule has added: all those from before that call of `apply` that it came from, through
  /// any chain of rewrites, oldest first. An op comes from the ops that its rule matched, and a constant also
  /// from the constants that those read. Empty for any other node.
  std::vector<Node> origins() const;

  /// The host's own pointer for this node; null until one is given. rulec never looks behind it.
  void* handle() const;
  void setHandle(void* handle) const;

private:
  friend detail::Access;
  friend class HostFunctions;
  Node() = default;

  detail::ModelState* model_ = nullptr;
  rulec::Node* node_ = nullptr;
};

/// A graph that is an attribute of an op. Its nodes read the values of the graphs around it directly.
class Subgraph {
public:
  auto operator<=>(const Subgraph&) const = default;

  /// Nothing while no op of the model has it.
  std::optional<Node> owner() const;
  /// Inputs and constants included, in an order in which they can run.
  std::vector<Node> nodes() const;
  std::vector<Value> inputs() const;
  std::vector<Value> outputs() const;
  /// The values from outside that it reads, at any depth, each once.
  std::vector<Value> captures() const;

private:
  friend detail::Access;
  Subgraph() = default;

  detail::ModelState* model_ = nullptr;
  rulec::Graph* graph_ = nullptr;
};

/// One thread at a time may use a model and what is in it.
class Model {
public:
  /// The files are read into memory, so nothing that happens to them later affects the model.
  static Result<Model> load(const std::filesystem::path& path, const Format& format,
                            const LoadOptions& options = {});
  /// For ONNX. The bytes are copied.
  static Result<Model> fromBytes(std::string_view bytes, const Format& format,
                                 const LoadOptions& options = {});

  Model(Model&&) noexcept;
  Model& operator=(Model&&) noexcept;
  ~Model();

  /// Writes all of the model's files, or changes nothing on disk. They are as private as those it came from.
  Result<> save(const std::filesystem::path& path, const Limits& limits = {});
  /// For ONNX.
  Result<std::string> toBytes(const Limits& limits = {});

  std::string_view dialect() const;
  /// Those of the main graph, inputs and constants included, in an order in which they can run.
  std::vector<Node> nodes() const;
  std::vector<Value> inputs() const;
  std::vector<Value> outputs() const;

private:
  friend detail::Access;
  explicit Model(std::unique_ptr<detail::ModelState> state);

  std::unique_ptr<detail::ModelState> state_;
};

} // namespace rulec::api
