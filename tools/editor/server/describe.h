// What an editor shows about a thing, in Markdown unless it is a signature.
#pragma once

#include "compiler/check/primitive.h"
#include "compiler/syntax/ast.h"
#include "tools/editor/signature/signature.h"

namespace rulec::lsp {

std::string codeBlock(llvm::StringRef code);

/// A line for each overload of a function or a property; none if there is no such name.
std::string signaturesOfBuiltin(check::Notation notation, llvm::StringRef name);

/// Its text as far as the body, and its `///` comment.
std::string describeItem(const ast::Item& item);

} // namespace rulec::lsp
