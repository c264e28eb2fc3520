// Parts of a model, put briefly for a person who is to find them in it.
#pragma once

#include "runtime/ir/model.h"

#include <string>

namespace rulec::graph_text {

/// `the Add 'sum'`, in the names of the model's file, where it has any.
std::string describeNode(const Node& node);

/// `2.5` or `[0, 1]`, for a scalar or a short vector of finite numbers.
std::optional<std::string> spellLiteral(const Tensor& tensor);

/// The type of a value, and then the elements of a constant that has few.
std::string spellContents(const Value& value);

/// `name = value` for each attribute, on one line each.
std::vector<std::string> spellAttributes(const Node& node);

/// Joins parts with commas. Of a long list, the last are only counted.
std::string joinSome(llvm::ArrayRef<std::string> parts, size_t limit = 16);

} // namespace rulec::graph_text
