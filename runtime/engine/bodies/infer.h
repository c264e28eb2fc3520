#pragma once

#include "runtime/ir/op_body.h"

namespace rulec::bodies {

/// An `OpBodies::Infer`: the types are those that ONNX's inference gives the body's values.
bool inferTypes(const OpBody& body, const Node& node, llvm::MutableArrayRef<Type> types,
                TypeOfOperand typeOf);

} // namespace rulec::bodies
