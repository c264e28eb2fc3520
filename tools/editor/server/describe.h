// What an editor shows about a thing, in Markdown unless it is a signature.
#pragma once

#include "compiler/syntax/ast.h"
#include "runtime/ir/schema.h"

namespace rulec::lsp {

std::string codeBlock(llvm::StringRef code);

/// `perm: [int]`, `bias?`, `alpha: float = 1`
std::string signatureOf(const Parameter& parameter);

/// The newest version's signature and documentation, and the opsets in which the op changed.
std::string describeOp(llvm::ArrayRef<const OpSchema*> versions);

/// A line for each overload. The name of a property begins with its dot.
std::string signaturesOfBuiltin(llvm::StringRef name);

/// Its text as far as the body, and its `///` comment.
std::string describeItem(const ast::Item& item);

} // namespace rulec::lsp
