// An ONNX model has one graph to call, so a translation is of one signature.
#pragma once

#include "runtime/ir/signatures.h"

namespace rulec::translation {

/// The first if `name` is empty. The error lists the others.
llvm::Expected<Signature> findSignature(llvm::ArrayRef<Signature> signatures, llvm::StringRef name);

/// For a warning, such as "the signature 'decode' is not written; ...". Empty if all are among `takenGraphs`.
std::string describeLeftOut(llvm::ArrayRef<Signature> signatures, llvm::ArrayRef<size_t> takenGraphs,
                            llvm::StringRef participle);

} // namespace rulec::translation
