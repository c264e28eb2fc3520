// The tables and ops of MNN. All are built on first use, so that a run on another format does not pay.
#pragma once

#include "runtime/io/flatbuffer/flatten.h"

namespace rulec::mnn_format {

using flatbuffer::Table;

const flatbuffer::TableLayout& layoutOf(llvm::StringRef table);
const flatbuffer::Choices& choices(llvm::StringRef enumeration);
/// The name of what a field of an enum type holds; empty if it has none.
llvm::StringRef memberIn(const Table& table, llvm::StringRef field);
/// `member` must be one of the field's enum.
void setMember(Table& table, llvm::StringRef field, llvm::StringRef member);

struct OpType {
  OpSchema schema;
  const OpSchema* onlyVersion = &schema;
  /// The member of the union `Op.main` that holds its parameters; null if it has none.
  const flatbuffer::TableLayout* parameterTable = nullptr;
  const flatbuffer::Flattening* parameters = nullptr;
  /// The fields of `Op` itself that are arguments.
  const flatbuffer::Flattening* ownFields = nullptr;

  /// See attribute_list.h.
  bool hasAttributeList() const { return parameterTable && parameterTable->find("attr"); }
};

/// Null if there is no such op.
const OpType* findOp(Name op);
llvm::ArrayRef<const Enumeration*> parameterEnumerations();

} // namespace rulec::mnn_format
