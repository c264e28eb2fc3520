// Builds a node as an earlier one was built from the same arguments. All that `Assembly` settles and checks,
// types included, then holds already.
#include "runtime/engine/rewrite/node_builder.h"

#include "runtime/ir/inference.h"
#include "runtime/ir/memo.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec {

struct NodeRecipe {
  /// An operand is one of the arguments, a new constant, or left out.
  struct Operand {
    /// Among the positional arguments, and then the named ones.
    std::optional<uint32_t> argument;
    std::unique_ptr<Tensor> constant;
  };

  const OpSchema* schema = nullptr;
  /// Those of the first node, which live as long as the model.
  llvm::ArrayRef<Attribute> attributes;
  std::vector<Operand> operands;
  Type type;
};

void NodeBuilder::takeFingerprint(Fingerprint& fingerprint) const {
  Model& model = graph_->model();
  fingerprint.add(graph_);
  fingerprint.add(uint64_t{op_.id()} << 32 | static_cast<uint64_t>(expectedDType_));
  fingerprint.add(model.dims().assumptionCount());

  const auto addValue = [&](const Value* value, auto parameterOf) {
    // The first is refused, and the second may have properties for the constant that is made of it.
    if (value && (isResultOfCall(*value) || (value->constant && value->constant->isLoose())))
      fingerprint.giveUp();
    fingerprint.addOperand(value, parameterOf);
  };
  for (const Argument& argument : positional_) {
    if (!argument.isValue) {
      fingerprint.addArgument({}, argument.kind, argument.word);
      continue;
    }
    addValue(fromWord<Value*>(argument.word), [&] {
      const OpSchema* schema = model.schemaFor(*graph_, op_);
      return schema ? schema->operandAt(&argument - positional_.data()) : nullptr;
    });
  }
  for (const Argument& argument : named_) {
    if (!argument.isValue) {
      fingerprint.addArgument(argument.name, argument.kind, argument.word);
      continue;
    }
    // A constant may become an attribute, so it is never just a weight.
    fingerprint.addName(argument.name);
    addValue(fromWord<Value*>(argument.word), []() -> const Parameter* { return nullptr; });
  }
}

NodeRecipe NodeBuilder::recipeOf(const Node& node) const {
  const auto argumentAt = [&](size_t position) -> uint32_t {
    if (position < positional_.size() && fromWord<const void*>(positional_[position].word))
      return position;
    const auto named = llvm::find_if(llvm::reverse(named_), [&](const Argument& argument) {
      return node.schema->find(argument.name) == node.schema->operandAt(position);
    });
    return positional_.size() + (&*named - named_.data());
  };

  NodeRecipe recipe{node.schema, node.attributes(), {}, node.result()->type};
  for (const Use& use : node.operands()) {
    NodeRecipe::Operand& operand = recipe.operands.emplace_back();
    if (use.value() && llvm::is_contained(constants_, use.value()->producer()))
      operand.constant = std::make_unique<Tensor>(*use.value()->constant);
    else if (use.value())
      operand.argument = argumentAt(use.position());
  }
  return recipe;
}

[[gnu::noinline]] Value* NodeBuilder::addConstant(const Tensor& tensor) {
  return constants_.emplace_back(&graph_->model().createConstant(*graph_, tensor))->result();
}

Node& NodeBuilder::follow(const NodeRecipe& recipe) {
  Model& model = graph_->model();
  Node& node = model.createOpSharing(*graph_, op_, *recipe.schema, recipe.operands.size(), recipe.attributes);
  constants_.clear();
  Use* use = node.operands().data();
  for (const auto& [argument, constant] : recipe.operands) {
    if (argument) {
      const size_t count = positional_.size();
      use->set(
          fromWord<Value*>((*argument < count ? positional_[*argument] : named_[*argument - count]).word));
    } else if (constant) {
      use->set(addConstant(*constant));
    }
    ++use;
  }
  node.result()->type = recipe.type;
  return node;
}

[[gnu::noinline]] Node* NodeBuilder::buildAnew(size_t resultCount, Failure& failure,
                                               const Fingerprint& fingerprint) {
  Model& model = graph_->model();
  const DimTable::Progress before = model.dims().progress();
  Node* node = assemble(resultCount, /*isChecked=*/true, failure);
  if (node && fingerprint.isComplete() && isInferredLocally(*node) && model.dims().progress() == before) {
    if (!model.recipes)
      model.recipes = std::make_shared<Memo<NodeRecipe>>();
    model.recipes->remember(fingerprint, recipeOf(*node));
  }
  return node;
}

[[gnu::flatten]] Node* NodeBuilder::build(size_t resultCount, Failure& failure) {
  Fingerprint fingerprint;
  if (resultCount == 1 && !ignoresSchema_)
    takeFingerprint(fingerprint);
  else
    fingerprint.giveUp();
  const Memo<NodeRecipe>* recipes = graph_->model().recipes.get();
  const NodeRecipe* recipe = recipes ? recipes->find(fingerprint) : nullptr;
  return recipe ? &follow(*recipe) : buildAnew(resultCount, failure, fingerprint);
}

} // namespace rulec
