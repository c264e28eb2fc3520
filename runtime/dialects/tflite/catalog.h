// The ops and types of one flavor.
#pragma once

#include "runtime/dialects/tflite/tflite.h"
#include "runtime/io/flatbuffer/flatten.h"

#include <llvm/ADT/StringExtras.h>

#include <deque>

namespace rulec::tflite_format {

using flatbuffer::Table;

inline llvm::StringRef nameOf(Flavor flavor) { return flavor == Flavor::TFLite ? "tflite" : "circle"; }

/// A custom op is named by this and its custom code.
inline constexpr llvm::StringLiteral customPrefix = "custom.";

/// Whether `op` is in a list that spaces separate.
inline bool isAmong(Name op, llvm::StringRef ops) {
  return llvm::is_contained(llvm::split(ops, ' '), op.str());
}

struct BuiltinOp {
  /// Its `native` points at this.
  OpSchema schema;
  int64_t code = 0;
  /// The union of `Operator` that holds its options, and their table; null if it has none.
  const flatbuffer::Field* optionsField = nullptr;
  const flatbuffer::TableLayout* optionsTable = nullptr;
  std::optional<flatbuffer::Flattening> options;
  /// The kernel wants every operand listed, as -1 if it is left out.
  bool listsAllOperands = false;
};

class Catalog {
public:
  static const Catalog& of(Flavor flavor);

  Flavor flavor() const { return flavor_; }
  llvm::StringRef name() const { return nameOf(flavor_); }
  llvm::StringRef identifier() const { return flavor_ == Flavor::TFLite ? "TFL3" : "CIR0"; }
  const flatbuffer::TableLayout& table(llvm::StringRef tableName) const { return *layout_.table(tableName); }

  const std::deque<BuiltinOp>& ops() const { return ops_; }
  /// Each is empty or null if there is no such op.
  llvm::ArrayRef<const OpSchema*> versionsOf(Name op) const;
  const BuiltinOp* find(Name op) const;
  const BuiltinOp* find(int64_t code) const;
  llvm::ArrayRef<const Enumeration*> enumerations() const { return enumerations_; }

  /// The op that an `OperatorCode` stands for.
  int64_t codeIn(const Table& operatorCode) const;
  int64_t customCode() const { return *layout_.choices("BuiltinOperator")->numberOf("CUSTOM"); }

  /// A type that has no dtype is opaque, and described by its name.
  Type typeOf(int64_t tensorType) const;
  std::optional<int64_t> tensorTypeOf(const Type& type) const;

private:
  Catalog(Flavor flavor, llvm::StringRef description);
  void addOp(llvm::StringRef opName, int64_t code, llvm::StringRef signature);
  void addOptions(BuiltinOp& op, llvm::StringRef tableName);

  Flavor flavor_;
  flatbuffer::Layout layout_;
  std::deque<BuiltinOp> ops_;
  llvm::DenseMap<uint32_t, const OpSchema*> schemasByName_;
  llvm::DenseMap<int64_t, const BuiltinOp*> opsByCode_;
  std::vector<const Enumeration*> enumerations_;
};

} // namespace rulec::tflite_format
