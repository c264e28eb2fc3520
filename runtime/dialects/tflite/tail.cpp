#include "runtime/dialects/tflite/tail.h"

#include "runtime/io/zip/zip.h"

namespace rulec::tflite_format {
namespace {

/// LiteRT's compiled partitions have this key among their options.
bool hasCodeByOffset(const GraphRecord& graph) {
  return llvm::any_of(graph.ops, [](const OpRecord& op) {
    return op.table->bytes("custom_options").contains("bytecode_offset");
  });
}

} // namespace

Tail tailOf(const FileRecord& file) {
  const llvm::StringRef all = file.file->getBuffer();
  // Code may look like padding, or lie in a buffer. With no room after the FlatBuffer, it must lie within.
  if (llvm::any_of(file.graphs, hasCodeByOffset)) {
    const size_t start = all.size() - file.end > alignof(uint64_t) ? file.end : 0;
    return {all.substr(start), start, true};
  }

  std::vector<llvm::StringRef> trailers = file.trailers;
  std::ranges::sort(trailers, {}, &llvm::StringRef::data);
  size_t start = file.end;
  const auto isPaddingUpTo = [&](size_t end) { return all.slice(start, end).ltrim('\0').empty(); };
  for (const llvm::StringRef trailer : trailers) {
    const size_t offset = trailer.data() - all.data();
    if (!isPaddingUpTo(offset))
      return {all.substr(start), start, true};
    start = std::max(start, offset + trailer.size());
  }
  return isPaddingUpTo(all.size()) ? Tail() : Tail{all.substr(start), start, !zip::isMovableTail(all, start)};
}

} // namespace rulec::tflite_format
