#pragma once

#include "runtime/engine/analyses/analysis.h"
#include "runtime/engine/analyses/value_groups.h"

#include <llvm/ADT/DenseSet.h>

#include <deque>
#include <unordered_map>

namespace rulec {

/// Finds values by the sizes in their shapes. A holder of some sizes has each of them on some axis.
class Holders final : public Analysis {
public:
  using Analysis::Analysis;

  /// The values to search: the results or the operands of the nodes of one op.
  struct Among {
    enum class Side : uint8_t { Results, Operands };

    Side side = Side::Results;
    /// Empty for any node.
    Name op = {};

    bool operator==(const Among&) const = default;
  };

  /// The earliest holder that exists before the live node `at`, in its graph or in one around it. Null if
  /// there is none, or if `sizes` are all numbers or one is unknown.
  Value* earliest(llvm::ArrayRef<Dim> sizes, const Node& at, Among among);

  void update(const GraphChange& change) override;

private:
  /// Each of the values is in one group for each of its sizes, so that a search can go by the rarest.
  class Index {
  public:
    Index(const Model& model, Among values);

    Value* search(llvm::ArrayRef<Dim> sizes, const Node& at) const;
    void update(const GraphChange& change);

    Among among;

  private:
    bool covers(const Node& node) const { return !among.op || node.op() == among.op; }
    void note(const Node& node, bool hasJoined);
    void count(const Use& use);
    bool uncount(const Use& use);
    void refile();
    void file(Value& value);
    Value* searchByShape(llvm::ArrayRef<Dim> sizes, const Node& at, llvm::ArrayRef<List<Dim>> shapes) const;

    ValueGroups bySize_;
    ValueGroups byShape_;
    /// By a size: every shape with it that a value has had.
    std::unordered_map<int64_t, std::vector<List<Dim>>> shapes_;
    llvm::DenseSet<uint64_t> knownShapes_;
    /// For `Side::Operands`: the value that each slot is counted for, and the counts.
    llvm::DenseMap<const Use*, Value*> slots_;
    ValueTable<uint32_t> counts_;
    /// The values whose place in the groups is out of date.
    std::vector<Value*> touched_;
  };

  /// Each is built when it is first searched.
  std::deque<Index> indices_;
};

} // namespace rulec
