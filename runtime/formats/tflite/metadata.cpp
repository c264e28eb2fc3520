#include "runtime/formats/tflite/metadata.h"

#include "runtime/support/error.h"

#include <llvm/Support/EndianStream.h>

namespace rulec::tflite_format {
namespace {

/// ONE's record of where each op came from: a count, then for each op its position, a count and as many ids.
/// All are 32 bits wide. An op that a rule built has the sources of the one it stands for.
std::optional<llvm::StringRef> updateOpTable(llvm::StringRef bytes, Model& model) {
  // Positions do not say which subgraph they are in.
  if (model.graphs().size() != 1)
    return std::nullopt;
  const flatbuffer::Scalars words{flatbuffer::Scalar::U32, bytes};
  llvm::DenseMap<int64_t, llvm::StringRef> sources;
  for (size_t next = 1; next + 1 < words.size(); next += 2 + words[next + 1]) {
    if (next + 2 + words[next + 1] > words.size())
      return std::nullopt;
    sources[words[next]] = bytes.substr(4 * (next + 1), 4 * (1 + words[next + 1]));
  }

  std::string table(4, '\0');
  llvm::raw_string_ostream out(table);
  uint32_t position = 0;
  uint32_t count = 0;
  for (const Node& node : model.mainGraph().nodes()) {
    const OpRecord* record = recordOf(node.origin ? *node.origin : node);
    if (node.isOp() && record && sources.contains(record->index)) {
      llvm::support::endian::write(out, position, llvm::endianness::little);
      out << sources.at(record->index);
      ++count;
    }
    position += node.isOp();
  }
  llvm::support::endian::write32le(table.data(), count);
  return model.save(table);
}

} // namespace

llvm::SmallVector<int64_t> metadataBuffers(const Table& root) {
  llvm::SmallVector<int64_t> buffers = root.scalars("metadata_buffer").integers();
  for (const Table* entry : root.tables("metadata"))
    buffers.push_back(entry->integer("buffer"));
  return buffers;
}

llvm::Expected<std::optional<llvm::StringRef>> updateMetadata(llvm::StringRef name, llvm::StringRef bytes,
                                                              Model& model) {
  if (name == "COMPRESSION_METADATA" || name == "model_control_dependencies")
    return failure("the model depends on its metadata `{}`, which would be wrong after a rewrite", name);
  // Without a plan for its memory, a runtime makes one.
  if (name == "OfflineMemoryAllocation")
    return std::nullopt;
  return name == "ONE_op_table" ? updateOpTable(bytes, model) : bytes;
}

} // namespace rulec::tflite_format
