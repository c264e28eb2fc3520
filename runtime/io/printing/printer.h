// From a model to the text of a `.graph` file.
#pragma once

#include "runtime/ir/model.h"

#include <llvm/Support/raw_ostream.h>

#include <string>

namespace rulec::graph_text {

struct PrintOptions {
  /// Write `...` for the elements of large constants. Such text does not read back.
  bool abbreviate = false;
  /// Write `{ ... }` for subgraphs, which keeps a node on one line. Such text does not read back either.
  bool hideSubgraphs = false;
  /// Write the properties that rules declare too. Such text reads back only in a test of those rules.
  bool showDeclaredProperties = false;
};

/// A whole `.graph` file. Values that lack a name get one.
void printModel(llvm::raw_ostream& out, Model& model, PrintOptions options = {});
/// The same without the `dialect` line, as in the `given` of a test.
void printStatements(llvm::raw_ostream& out, Model& model, PrintOptions options = {});

/// The statement for a node of any kind, live or not, without a final line break. A value without a name is
/// called after the id of its node.
std::string spellNode(const Node& node, PrintOptions options = {.abbreviate = true, .hideSubgraphs = true});
std::string spellValue(const Value& value);
/// What follows `x.name = `.
std::string spellProperty(const Parameter& property, Word word, const Model& model);
/// What follows `name = `.
std::string spellAttribute(const Attribute& attribute, const Model& model,
                           PrintOptions options = {.abbreviate = true, .hideSubgraphs = true});

} // namespace rulec::graph_text
