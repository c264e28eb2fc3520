#pragma once

#include "rulec/rules.h"

namespace rulec::api {

/// Makes a model, node by node, each after those that it reads. The first mistake makes all later calls
/// harmless, and `finish` reports it.
class Builder {
public:
  /// For your own IR, whose ops and properties `rules` declare in the dialect `custom`. Any other op is taken
  /// as it is. A result type that needs a function that is not among `functions` stays unknown until `apply`.
  explicit Builder(const std::vector<Rules>& rules, HostFunctions functions = {});
  /// For a model that can be saved in `format`, by default at the opset that `.graph` files get.
  explicit Builder(const Format& format, std::optional<int64_t> opset = std::nullopt);
  Builder(Builder&&) noexcept;
  ~Builder();

  struct Op {
    std::string name;
    std::vector<Value> operands = {};
    /// Named arguments, as in a rule: each becomes an attribute or an operand, whichever the op has.
    Arguments arguments = {};
    /// One type for each result. What follows from the op need not be stated.
    std::vector<Type> results = {Type()};
    void* handle = nullptr;
    /// From `endSubgraph`.
    Subgraphs subgraphs = {};
  };

  Value addInput(std::string_view name, const Type& type, void* handle = nullptr);
  /// Copies the elements.
  Value addConstant(const Tensor& tensor, void* handle = nullptr);
  /// Does not copy them, so they must not change or go while the model is in use.
  Value addConstantView(const Tensor& tensor, void* handle = nullptr);
  /// Returns the results.
  std::vector<Value> addOp(const Op& op);
  void addOutput(Value value, std::string_view name = {});

  /// One of the dialect's, or one that a `property` item declares.
  void setProperty(Value value, std::string_view name, const Argument& argument);

  /// Up to the matching `endSubgraph`, inputs, constants, ops and outputs go into a new graph, which may read
  /// the values of those around it.
  void beginSubgraph();
  /// The result must become the subgraph of just one op, in the graph around it.
  Subgraph endSubgraph();

  /// The builder is of no use afterwards.
  Result<Model> finish();

private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

} // namespace rulec::api
