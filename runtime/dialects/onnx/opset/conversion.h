#pragma once

#include "runtime/ir/model.h"
#include "runtime/ir/node_facts.h"

#include <llvm/Support/Error.h>

namespace rulec::onnx_format {

/// One node on its way to another opset, which its graph has already.
///
/// Its arguments go by name, so each lands in an attribute or an operand as the new opset wants, and a
/// default that differs there is written out. What else has changed is said through the methods that edit.
/// The first of those to fail decides the error, and the later ones do nothing.
class Conversion {
public:
  struct Argument {
    Name name;
    /// An operand, or else a word of `kind`.
    Value* value = nullptr;
    ArgumentKind kind = ArgumentKind::Tensor;
    Word word{};
  };

  Conversion(Node& node, int64_t from, int64_t to);

  /// As it was in the old opset.
  const Node& node() const { return node_; }
  bool rises(int64_t opset) const { return from_ < opset && opset <= to_; }
  bool falls(int64_t opset) const { return to_ < opset && opset <= from_; }
  int64_t target() const { return to_; }

  /// The node's arguments or their defaults; nothing unless they are constant.
  std::optional<int64_t> integer(llvm::StringRef name) { return intOf(node_, name, arena_); }
  std::optional<List<int64_t>> integers(llvm::StringRef name) { return intsOf(node_, name, arena_); }
  std::optional<List<double>> floats(llvm::StringRef name) {
    return readArgumentAs<List<double>>(node_, Name(name), ArgumentKind::Floats, arena_);
  }
  llvm::StringRef text(llvm::StringRef name) { return stringOf(node_, name, arena_); }
  /// Refuses if it is unknown.
  std::optional<int64_t> requireRank(size_t operand = 0);

  Argument argument(llvm::StringRef name, int64_t integer);
  Argument argument(llvm::StringRef name, llvm::ArrayRef<int64_t> integers);
  Argument argument(llvm::StringRef name, llvm::StringRef text);
  static Argument argument(llvm::StringRef name, Value* value) { return {Name(name), value}; }

  template <typename T> void set(llvm::StringRef name, const T& content) { set(argument(name, content)); }
  void set(const Argument& argument);
  void drop(llvm::StringRef name);
  void rename(llvm::StringRef op);
  /// For the results after the first, which nothing may read.
  void dropLaterResults();
  void refuse(const llvm::Twine& reason);

  /// These add a node before the one that is converted. They give null after a failure.
  Value* constant(Tensor tensor);
  Value* constant(DType dtype, llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<int64_t> elements);
  Value* list(llvm::ArrayRef<int64_t> elements) {
    return constant(DType::I64, std::ssize(elements), elements);
  }
  Value* add(llvm::StringRef op, llvm::ArrayRef<Value*> operands, llvm::ArrayRef<Argument> arguments = {});
  /// The op with its arguments as they stand, on another first operand.
  Value* addSelf(Value* operand);
  /// Makes `result` stand for the node, in place of the op with its arguments as they stand.
  void replaceBy(Value* result);

  llvm::Error finish();

private:
  void carryDefaults(const OpSchema& target);
  bool keepsItsForm(const OpSchema& target) const;
  llvm::Error adopt(const OpSchema& target);
  Node* build(Name op, llvm::ArrayRef<Value*> operands, llvm::ArrayRef<Argument> arguments,
              size_t resultCount);
  void passResultsTo(Node& heir);

  Node& node_;
  Graph& graph_;
  int64_t from_;
  int64_t to_;
  Arena arena_;

  Name op_;
  /// Those that go by position: the first, and all that are variadic.
  llvm::SmallVector<Value*, 2> operands_;
  llvm::SmallVector<Argument, 8> arguments_;
  size_t resultCount_;
  Node* heir_ = nullptr;
  bool isEdited_ = false;
  std::string refusal_;
};

} // namespace rulec::onnx_format
