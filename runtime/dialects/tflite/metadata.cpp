#include "runtime/dialects/tflite/metadata.h"

#include "runtime/dialects/tflite/memory_plan.h"
#include "runtime/support/error.h"

#include <llvm/Support/EndianStream.h>

#include <map>
#include <set>

namespace rulec::tflite_format {
namespace {

using Words = llvm::SmallVector<int64_t>;

/// ONE's record of where each op came from: a count, then for each op its position, a count and as many ids.
/// An op that a rule built has the sources of the one it stands for. Positions do not say which subgraph they
/// are in, so an entry is the union over all subgraphs.
llvm::Expected<Words> updateOpTable(llvm::ArrayRef<int64_t> words,
                                    llvm::ArrayRef<WrittenSubgraph> subgraphs) {
  std::map<int64_t, llvm::ArrayRef<int64_t>> oldSources;
  for (size_t next = 1; next < words.size(); next += 2 + words[next + 1]) {
    if (next + 2 > words.size() || words[next + 1] < 0 || next + 2 + words[next + 1] > words.size())
      return failure("it is cut short");
    oldSources[words[next]] = words.slice(next + 2, words[next + 1]);
  }

  std::map<int64_t, std::set<int64_t>> sources;
  for (const WrittenSubgraph& subgraph : subgraphs) {
    int64_t position = 0;
    for (const Node& node : subgraph.graph->nodes()) {
      if (const OpRecord* origin = node.isOp() ? originRecordOf(node) : nullptr)
        for (const int64_t source : oldSources[static_cast<int64_t>(origin->index)])
          sources[position].insert(source);
      position += node.isOp();
    }
  }

  Words table = {std::ssize(sources)};
  for (const auto& [position, ids] : sources) {
    table.append({position, std::ssize(ids)});
    llvm::append_range(table, ids);
  }
  return table;
}

/// Entries that number ops or tensors, and hold more about them than a rewrite can work out anew.
constexpr llvm::StringLiteral fragileEntries[] = {"CIRCLE_TRAINING", "COMPRESSION_METADATA",
                                                  "ONE_execution_plan_table", "ONE_train_inform",
                                                  "model_control_dependencies"};

} // namespace

llvm::SmallVector<int64_t> metadataBuffers(const Table& root) {
  llvm::SmallVector<int64_t> buffers = root.scalars("metadata_buffer").integers();
  for (const Table* entry : root.tables("metadata"))
    buffers.push_back(entry->integer("buffer"));
  return buffers;
}

llvm::Expected<std::string> updateMetadata(llvm::StringRef name, llvm::StringRef bytes,
                                           llvm::ArrayRef<WrittenSubgraph> subgraphs) {
  const auto refusal = [&](llvm::StringRef reason) {
    return failure("the model depends on its metadata `{}`, which would be wrong after a rewrite: {}", name,
                   reason);
  };
  if (llvm::is_contained(fragileEntries, name))
    return refusal("it refers to ops or tensors by number; apply the rules before the tool that adds it");
  const auto update = name == "OfflineMemoryAllocation" ? updateMemoryPlan
                      : name == "ONE_op_table"          ? updateOpTable
                                                        : nullptr;
  if (!update)
    return bytes.str();

  llvm::Expected<Words> words =
      update(flatbuffer::Scalars{flatbuffer::Scalar::I32, bytes}.integers(), subgraphs);
  if (!words)
    return refusal(llvm::toString(words.takeError()));
  std::string updated;
  llvm::raw_string_ostream out(updated);
  for (const int64_t word : *words)
    llvm::support::endian::write(out, static_cast<int32_t>(word), llvm::endianness::little);
  return updated;
}

} // namespace rulec::tflite_format
