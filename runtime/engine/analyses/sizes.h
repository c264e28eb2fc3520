#pragma once

#include "runtime/ir/graph.h"

#include <llvm/ADT/DenseMap.h>

namespace rulec {

/// Finds values by what is known of them symbolically. It learns of values as it is asked about them, and
/// checks each again before it answers with it, so rewrites need not tell it anything.
class SizeTable {
public:
  /// Another value of the same graph that has the same type and elements, none of them unknown, and that
  /// could be computed where `value` is.
  Value* findEqual(Value& value);

  /// The earliest value that has each of `sizes` in its shape and exists before `at` is computed. Candidates
  /// are the model's inputs, and values whose sizes were read by a node that was asked about. Measuring any
  /// other would give it a reader that might stand in the way of a fusion.
  Value* findHolder(llvm::ArrayRef<Dim> sizes, const Value& at);

  /// The nodes for which an answer may have changed since they asked, because an earlier value turned up.
  std::vector<Node*> takeOvertaken() { return std::exchange(overtaken_, {}); }

private:
  void addHolder(Value& value, const Graph* scope);
  void overtakeMeasurers(const Value& holder);

  /// By graph, dtype, shape and elements. The lists are interned.
  llvm::DenseMap<std::tuple<const Graph*, unsigned, const Dim*, const Dim*>, Value*> byElements_;
  /// By the graph that may read them, which is null for the model's inputs, and the id of one of their sizes.
  llvm::DenseMap<std::pair<const Graph*, uint32_t>, llvm::SmallVector<Value*, 2>> holders_;
  std::vector<Node*> overtaken_;
  bool hasInputs_ = false;
};

} // namespace rulec
