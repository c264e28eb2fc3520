#pragma once

#include "runtime/dialects/onnx/records.h"

namespace rulec::onnx_format {

using ReadSubgraph = llvm::function_ref<llvm::Expected<Graph*>(llvm::StringRef graphProto)>;

/// An `AttributeProto` of an op with `schema`, which may be null. One that the IR has no kind for is
/// `ArgumentKind::Opaque`, and holds all the fields but its name.
llvm::Expected<Attribute> readAttribute(llvm::StringRef proto, const OpSchema* schema, Model& model,
                                        ModelRecord& record, ReadSubgraph readSubgraph);

/// The opaque attribute that makes a Constant op of a `SparseTensorProto`.
Attribute sparseValueAttribute(llvm::StringRef sparseTensor, Arena& arena);

} // namespace rulec::onnx_format
