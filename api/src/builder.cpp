#include "rulec/builder.h"

#include "api/src/registered_host.h"
#include "runtime/dialects/custom/custom.h"
#include "runtime/engine/rewrite/node_builder.h"
#include "runtime/engine/rewrite/persist.h"
#include "runtime/ir/arguments.h"
#include "runtime/ir/inference.h"
#include "runtime/support/misspelling.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/StringSet.h>

namespace rulec::api {

using detail::Access;

/// After a mistake it goes on with stand-ins, which nobody gets to see.
class Builder::Impl {
public:
  Impl(const Dialect& dialect, const Format* format, HostFunctions functions = {})
      : functions_(std::move(functions)) {
    state_->model = std::make_unique<rulec::Model>(dialect, llvm::cantFail(detail::limitsOfCall({})));
    state_->format = format;
    model().host = &host_;
    open_.emplace_back().graph = &model().addGraph(dialect.defaultOpsets());
    if (format && !format->dialect)
      fail("a builder needs one particular format");
  }

  void declare(const Rules& rules) {
    const RuleSet* set = state_->use(rules);
    if (!set)
      return fail("some of the builder's rules have nothing for the dialect custom");
    for (const OpSchema& schema : set->declaredOps)
      model().declare(schema);
    check(model().declareProperties(set->declaredProperties));
  }

  void setOpset(int64_t version) {
    for (Opsets::Import& import : graph().opsets().imports)
      if (!import.domain)
        import.version = version;
  }

  Value addInput(llvm::StringRef name, const Type& type, void* handle) {
    subject_ = fmt::format("input '{}'", name);
    rulec::Value& input = *graph().addInput(claim(name), convert(type));
    statedTypes_.emplace_back(&input, input.type);
    return attach(*input.producer(), handle);
  }

  Value addConstant(const Tensor& tensor, bool copies, void* handle) {
    subject_ = fmt::format("constant {}", constantCount_++);
    rulec::Node& node = model().createConstant(graph(), convert(tensor, copies));
    graph().append(node);
    return attach(node, handle);
  }

  std::vector<Value> addOp(const Op& op) {
    subject_ = fmt::format("op {} ({})", opCount_++, op.name);
    std::vector<Value> results(std::max<size_t>(op.results.size(), 1));
    rulec::Node* node = build(op);
    check(host_.checkAnswers());
    if (!node)
      return results;
    for (const auto& [result, stated] : llvm::zip_equal(node->results(), op.results)) {
      const rulec::Type type = convert(stated);
      checkStatedType(result, type);
      statedTypes_.emplace_back(&result, type);
      result.type = combine(result.type, type, model().dims());
      results[result.position()] = Access::wrap(*state_, &result);
    }
    attach(*node, op.handle);
    return results;
  }

  void addOutput(Value output, llvm::StringRef name) {
    subject_ = fmt::format("output {}", open_.back().outputs.size());
    rulec::Value* value = unwrap(output);
    if (!value)
      return fail("it has no value");
    if (value->name.empty())
      value->name = claim(name);
    else if (!name.empty() && name != value->name)
      fail("its value is already called '{}'", value->name);
    open_.back().outputs.push_back(value);
  }

  void setProperty(Value value, llvm::StringRef name, const Argument& argument) {
    subject_ = fmt::format("property '{}'", name);
    const Parameter* property = findProperty(model(), Name(name));
    if (!property)
      return fail("neither the dialect nor a 'property' item declares it{}",
                  didYouMean(name, propertyNames()));
    if (Access::stateOf(value) != state_.get())
      return fail("it needs a value of this model");
    mayHaveStaleTypes_ |= Access::unwrap(value)->useCount() > 0;
    if (const std::optional<Word> word = convert(argument, *property))
      rulec::setProperty(*Access::unwrap(value), property->name, property->kind, *word);
    else
      fail("this is not the kind of value that it holds");
  }

  void beginSubgraph() {
    subject_ = fmt::format("subgraph {}", subgraphs_.size());
    if (open_.size() > model().limits.subgraphs)
      fail("subgraphs nest more than {} deep; setLimit raises the limit 'subgraphs'",
           model().limits.subgraphs);
    Graph& subgraph = model().createSubgraph(graph());
    subgraphs_.push_back(&subgraph);
    open_.emplace_back().graph = &subgraph;
  }

  Subgraph endSubgraph() {
    subject_.clear();
    if (open_.size() == 1) {
      fail("endSubgraph has no beginSubgraph");
      beginSubgraph();
    }
    Graph& subgraph = graph();
    subgraph.setOutputs(open_.back().outputs);
    open_.pop_back();
    return Access::wrap(*state_, subgraph);
  }

  Result<Model> finish() {
    for (const auto& [index, subgraph] : llvm::enumerate(subgraphs_))
      if (!subgraph->owner()) {
        subject_ = fmt::format("subgraph {}", index);
        fail("{}", isOpen(subgraph) ? "it has not been ended" : "no op has it");
      }
    if (error_)
      return *error_;
    graph().setOutputs(open_.back().outputs);
    if (mayHaveStaleTypes_)
      inferAnew();
    else if (!subgraphs_.empty()) // Each is built before the op that gives its inputs their types.
      inferTypes(model());
    if (error_)
      return *error_;
    model().host = nullptr;
    return Access::wrap(std::move(state_));
  }

private:
  struct OpenGraph {
    Graph* graph = nullptr;
    std::vector<rulec::Value*> outputs;
    llvm::StringSet<> names;
  };

  rulec::Model& model() const { return *state_->model; }
  Graph& graph() const { return *open_.back().graph; }
  bool isOpen(const Graph* candidate) const {
    return llvm::any_of(llvm::reverse(open_), [&](const OpenGraph& each) { return each.graph == candidate; });
  }

  std::vector<llvm::StringRef> propertyNames() const {
    std::vector<llvm::StringRef> names;
    for (const Parameter& property : detail::propertiesOf(model()))
      names.push_back(property.name.str());
    return names;
  }

  void check(llvm::Error error) {
    if (error)
      fail("{}", llvm::toString(std::move(error)));
  }

  template <typename... Args> void fail(fmt::format_string<Args...> message, Args&&... args) {
    if (!error_)
      error_ = {subject_ + (subject_.empty() ? "" : ": ") +
                fmt::format(message, std::forward<Args>(args)...)};
  }

  void checkStatedType(const rulec::Value& result, const rulec::Type& stated) {
    if (provablyDiffer(result.type, stated, model().dims()))
      fail("a result is {}, but is stated to be {}", toString(result.type, model().dims()),
           toString(stated, model().dims()));
  }

  /// Inference only adds to a type, so what it has found so far is dropped first.
  void inferAnew() {
    for (const auto& [value, stated] : statedTypes_)
      value->type = stated;
    inferTypes(model());
    size_t opIndex = 0;
    for (const auto& [value, stated] : statedTypes_) {
      const rulec::Node& node = *value->producer();
      if (!node.isOp())
        continue;
      if (value->position() == 0) {
        subject_ = fmt::format("op {} ({})", opIndex++, node.op());
        check(checkNode(node));
      }
      checkStatedType(*value, stated);
    }
    subject_.clear();
    check(host_.checkAnswers());
  }

  Value attach(rulec::Node& node, void* handle) {
    if (handle)
      state_->handles[&node] = handle;
    return Access::wrap(*state_, node.result());
  }

  llvm::StringRef claim(llvm::StringRef name) {
    if (!name.empty() &&
        llvm::any_of(open_, [&](const OpenGraph& each) { return each.names.contains(name); }))
      fail("another value is called '{}'", name);
    open_.back().names.insert(name);
    return model().save(name);
  }

  rulec::Value* unwrap(Value value) {
    if (!value)
      return nullptr;
    if (Access::stateOf(value) != state_.get())
      fail("it reads a value of another model");
    else if (!isOpen(Access::unwrap(value)->producer()->graph()))
      fail("it reads a value of a subgraph that has ended");
    else
      return Access::unwrap(value);
    return nullptr;
  }

  template <typename T> T valueOr(llvm::Expected<T> value, T standIn) {
    if (value)
      return std::move(*value);
    check(value.takeError());
    return standIn;
  }

  DType convertDType(llvm::StringRef name) { return valueOr(detail::toDType(name), DType::Unknown); }

  rulec::Type convert(const Type& type) {
    return valueOr(detail::toType(type, model().dims()), rulec::Type());
  }

  rulec::Tensor convert(const Tensor& tensor, bool copies) {
    const rulec::Tensor view = valueOr(detail::toTensor(tensor), rulec::Tensor::view(DType::U8, {0}, {}));
    return copies ? rulec::Tensor::copy(view.dtype(), view.shape(), view.bytes()) : view;
  }

  /// Dtypes and members of enumerations arrive as strings.
  void resolveNames(Attribute& attribute, const Parameter& parameter, Arena& scratch) {
    const bool wantsDTypes = parameter.kind == ArgumentKind::DType || parameter.kind == ArgumentKind::DTypes;
    const auto resolve = [&](Text name) {
      if (parameter.enumeration && !llvm::is_contained(parameter.enumeration->members, name.str()))
        fail("{} has no member '{}'", parameter.enumeration->name, name.str());
      return wantsDTypes ? toWord(convertDType(name.str())) : toWord(name);
    };
    const ArgumentKind element = wantsDTypes ? ArgumentKind::DType : ArgumentKind::Str;
    if (attribute.kind == ArgumentKind::Str) {
      attribute = {{}, element, resolve(attribute.as<Text>())};
    } else if (attribute.kind == ArgumentKind::Strs) {
      const auto names = attribute.as<List<Text>>();
      const auto list =
          List<Word>::generate(scratch, names.size(), [&](size_t i) { return resolve(names[i]); });
      attribute = {{}, listKind(element), toWord(list)};
    }
  }

  /// Nothing if it is of another kind than the property.
  std::optional<Word> convert(const Argument& argument, const Parameter& property) {
    if (std::holds_alternative<Value>(argument))
      return std::nullopt;
    Arena scratch;
    const auto* tensor = std::get_if<Tensor>(&argument);
    Attribute given = tensor
                          ? Attribute{{}, ArgumentKind::Tensor, toWord(model().save(convert(*tensor, true)))}
                          : detail::toAttribute(argument, scratch);
    resolveNames(given, property, scratch);
    const std::optional<Word> word =
        convertArgument(given.kind, given.value, property.kind, model(), scratch);
    if (!word)
      return std::nullopt;
    return persist(property.kind, roundAttribute(property.kind, *word, model(), scratch), model());
  }

  void setSubgraphs(NodeBuilder& builder, const Op& op) {
    llvm::SmallPtrSet<const Graph*, 2> taken;
    for (const auto& [key, view] : op.subgraphs) {
      Graph& subgraph = Access::unwrap(view);
      if (subgraph.parent() != &graph())
        fail("its subgraph '{}' was not begun in the same graph", key);
      else if (subgraph.owner() || !taken.insert(&subgraph).second)
        fail("its subgraph '{}' is in use already", key);
      else if (op.arguments.contains(key))
        fail("'{}' is given both as an argument and as a subgraph", key);
      builder.setArgument(Name(key), ArgumentKind::Graph, toWord(&subgraph));
    }
  }

  void setArgument(NodeBuilder& builder, const OpSchema* schema, Name name, const Argument& argument,
                   Arena& scratch) {
    if (const auto* value = std::get_if<Value>(&argument))
      return builder.setArgument(name, unwrap(*value));
    if (const auto* tensor = std::get_if<Tensor>(&argument))
      return builder.setArgument(name, ArgumentKind::Tensor, toWord(model().save(convert(*tensor, true))));
    Attribute attribute = detail::toAttribute(argument, scratch);
    if (const Parameter* parameter = schema ? schema->find(name) : nullptr)
      resolveNames(attribute, *parameter, scratch);
    builder.setArgument(name, attribute.kind, attribute.value);
  }

  /// In a format, an op must be known or have a domain, which is imported if need be.
  const OpSchema* findSchema(Name op) {
    const llvm::ArrayRef<const OpSchema*> versions = model().dialect().versionsOf(op);
    const llvm::StringRef name = op.str();
    const Name domain(name.contains('.') ? name.rsplit('.').first : "");
    if (name.empty() || name.starts_with('<') || (state_->format && versions.empty() && !domain))
      fail("the dialect {} has no such op", model().dialect().name());
    if (state_->format && domain && !graph().opsets().versionOf(domain))
      graph().opsets().imports.push_back({domain, versions.empty() ? 1 : versions.back()->sinceOpset});
    return model().schemaFor(graph(), op);
  }

  rulec::Node* build(const Op& op) {
    const Name name(op.name);
    const OpSchema* schema = findSchema(name);
    Arena scratch;
    NodeBuilder builder(graph(), name);
    for (const Value operand : op.operands)
      builder.addOperand(unwrap(operand));
    for (const auto& [key, argument] : op.arguments)
      setArgument(builder, schema, Name(key), argument, scratch);
    setSubgraphs(builder, op);
    if (op.results.empty())
      fail("it needs a result, even if nothing reads it");
    if (error_)
      return nullptr;

    NodeBuilder::Failure failure;
    rulec::Node* node = builder.build(op.results.size(), failure);
    if (!node) {
      fail("{}", failure.message);
      return nullptr;
    }
    for (rulec::Node* constant : builder.constants())
      graph().append(*constant);
    graph().append(*node);
    return node;
  }

  std::unique_ptr<detail::ModelState> state_ = std::make_unique<detail::ModelState>();
  HostFunctions functions_;
  detail::RegisteredHost host_{functions_, *state_};
  /// The main graph, then the subgraphs that have been begun and not ended.
  std::vector<OpenGraph> open_;
  std::vector<const Graph*> subgraphs_;
  /// Of the inputs and the results of ops, in the order in which they were added.
  std::vector<std::pair<rulec::Value*, rulec::Type>> statedTypes_;
  /// A property has been set after an op had read the value.
  bool mayHaveStaleTypes_ = false;
  size_t opCount_ = 0;
  size_t constantCount_ = 0;
  /// What is being added, for messages.
  std::string subject_;
  std::optional<Error> error_;
};

Builder::Builder(const std::vector<Rules>& rules, HostFunctions functions)
    : impl_(std::make_unique<Impl>(custom::dialect(), nullptr, std::move(functions))) {
  for (const Rules& each : rules)
    impl_->declare(each);
}

Builder::Builder(const Format& format, std::optional<int64_t> opset)
    : impl_(std::make_unique<Impl>(format.dialect ? *format.dialect : custom::dialect(), &format)) {
  if (opset)
    impl_->setOpset(*opset);
}

Builder::Builder(Builder&&) noexcept = default;
Builder::~Builder() = default;

Value Builder::addInput(std::string_view name, const Type& type, void* handle) {
  return impl_->addInput(name, type, handle);
}
Value Builder::addConstant(const Tensor& tensor, void* handle) {
  return impl_->addConstant(tensor, /*copies=*/true, handle);
}
Value Builder::addConstantView(const Tensor& tensor, void* handle) {
  return impl_->addConstant(tensor, /*copies=*/false, handle);
}
std::vector<Value> Builder::addOp(const Op& op) { return impl_->addOp(op); }
void Builder::addOutput(Value value, std::string_view name) { impl_->addOutput(value, name); }
void Builder::setProperty(Value value, std::string_view name, const Argument& argument) {
  impl_->setProperty(value, name, argument);
}
void Builder::beginSubgraph() { impl_->beginSubgraph(); }
Subgraph Builder::endSubgraph() { return impl_->endSubgraph(); }
Result<Model> Builder::finish() { return impl_->finish(); }

} // namespace rulec::api
