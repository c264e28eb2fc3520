#include "runtime/dialects/tflite/writer.h"

#include "runtime/dialects/tflite/metadata.h"
#include "runtime/dialects/tflite/tail.h"
#include "runtime/io/files/files.h"
#include "runtime/io/flatbuffer/codec.h"
#include "runtime/io/zip/zip.h"
#include "runtime/ir/inference.h"
#include "runtime/support/error.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace rulec::tflite_format {
namespace {

constexpr size_t trailingAlignment = 16;

class ModelWriter {
public:
  ModelWriter(const Catalog& catalog, Model& model, const FileRecord* file)
      : model_(model), arena_(model.arena()), file_(file), root_(startRoot(catalog)),
        shared_(catalog, file, root_, arena_), tail_(file ? tailOf(*file) : Tail()) {}

  llvm::Error run(Transaction& transaction) {
    std::vector<WrittenSubgraph> written;
    std::vector<const Table*> subgraphs;
    for (const Graph* graph : model_.graphs()) {
      if (llvm::Error error = writeSubgraph(*graph, shared_).moveInto(written.emplace_back()))
        return error;
      subgraphs.push_back(written.back().table);
    }
    root_.setTables("subgraphs", subgraphs, arena_);
    writeSignatures(subgraphs);
    if (llvm::Error error = writeMetadata(written))
      return error;
    root_.setTables("operator_codes", shared_.codes.close(), arena_);
    writeBuffers();
    return writeFile(transaction);
  }

private:
  /// Bytes that follow the FlatBuffer, and the field that says where.
  struct Trailer {
    Table* table;
    const char* offset;
    llvm::StringRef bytes;
  };

  Table& startRoot(const Catalog& catalog) {
    if (file_)
      return file_->root->copy(arena_);
    Table& root = Table::create(catalog.table("Model"), arena_);
    root.setInteger("version", catalog.flavor() == Flavor::TFLite ? 3 : 0);
    return root;
  }

  void writeSignatures(llvm::ArrayRef<const Table*> subgraphs) {
    std::vector<const Table*> signatures;
    for (const Table* old : root_.tables("signature_defs")) {
      Table& signature = old->copy(arena_);
      const int64_t subgraph = old->integer("subgraph_index");
      for (const char* side : {"inputs", "outputs"})
        if (old->has(side))
          followTensors(signature, side, *file_->graphs[subgraph].table, *subgraphs[subgraph]);
      signatures.push_back(&signature);
    }
    if (!signatures.empty())
      root_.setTables("signature_defs", signatures, arena_);
  }

  void followTensors(Table& signature, const char* side, const Table& before, const Table& after) {
    llvm::DenseMap<int64_t, int64_t> successors;
    for (const auto [old, now] : llvm::zip(before.scalars(side).integers(), after.scalars(side).integers()))
      successors.try_emplace(old, now);
    std::vector<const Table*> entries;
    for (const Table* old : signature.tables(side)) {
      Table& entry = old->copy(arena_);
      entry.setInteger("tensor_index", successors.lookup(old->integer("tensor_index")));
      entries.push_back(&entry);
    }
    signature.setTables(side, entries, arena_);
  }

  llvm::Error writeMetadata(llvm::ArrayRef<WrittenSubgraph> subgraphs) {
    std::vector<const Table*> entries;
    for (const Table* old : root_.tables("metadata")) {
      const int64_t buffer = old->integer("buffer");
      const llvm::StringRef bytes = file_->buffers[buffer];
      llvm::Expected<std::string> updated = updateMetadata(old->bytes("name"), bytes, subgraphs);
      if (!updated)
        return updated.takeError();
      Table& entry = old->copy(arena_);
      shared_.buffers.refer(entry, "buffer",
                            *updated == bytes ? buffer : shared_.bufferFor(model_.save(*updated)));
      entries.push_back(&entry);
    }
    if (root_.has("metadata"))
      root_.setTables("metadata", entries, arena_);
    return llvm::Error::success();
  }

  /// One that lies in the tail stays where it is.
  void addTrailer(Table& table, TrailingFields fields) {
    if (tail_.isPinned && static_cast<size_t>(table.integer(fields.offset)) >= tail_.start)
      return;
    trailers_.push_back(
        {&table, fields.offset,
         file_->file->getBuffer().substr(table.integer(fields.offset), table.integer(fields.size))});
  }

  void writeBuffers() {
    llvm::SmallVector<int64_t> listed = root_.scalars("metadata_buffer").integers();
    for (const int64_t index : listed)
      shared_.buffers.setKept(index, true);
    std::vector<const Table*> buffers = shared_.buffers.close();
    for (int64_t& index : listed)
      index = shared_.buffers.positionOf(index);
    if (!listed.empty())
      root_.setIntegers("metadata_buffer", listed, arena_);

    for (const Table*& buffer : buffers) {
      if (!trailingData.areSet(*buffer))
        continue;
      Table& moved = buffer->copy(arena_);
      addTrailer(moved, trailingData);
      buffer = &moved;
    }
    for (Table* op : shared_.opsWithTrailingOptions)
      addTrailer(*op, trailingOptions);
    root_.setTables("buffers", buffers, arena_);
  }

  /// Returns where the last one ends.
  size_t placeTrailers(size_t end) {
    llvm::DenseMap<std::pair<const char*, size_t>, size_t> placed;
    llvm::erase_if(trailers_, [&](const Trailer& trailer) {
      const auto [entry, isNew] = placed.try_emplace({trailer.bytes.data(), trailer.bytes.size()},
                                                     llvm::alignTo(end, trailingAlignment));
      trailer.table->setInteger(trailer.offset, static_cast<int64_t>(entry->second));
      end = isNew ? entry->second + trailer.bytes.size() : end;
      return !isNew;
    });
    return end;
  }

  llvm::Error writeFile(Transaction& transaction) {
    llvm::Expected<flatbuffer::Encoded> encoded =
        flatbuffer::Encoded::of(root_, shared_.catalog.identifier());
    if (!encoded)
      return encoded.takeError();
    const size_t end = placeTrailers(encoded->size());
    // The new offsets leave the size as it is.
    if (!trailers_.empty())
      *encoded = llvm::cantFail(flatbuffer::Encoded::of(root_, shared_.catalog.identifier()));
    if (tail_.isPinned && end > tail_.start)
      return failure("the bytes from offset {} on may be referred to by their place, and the rewritten model "
                     "needs {} bytes before them",
                     tail_.start, end);
    std::string movedArchive;
    if (!tail_.isPinned && !tail_.bytes.empty())
      if (llvm::Error error =
              zip::moveTail(file_->file->getBuffer(), tail_.start, end).moveInto(movedArchive))
        return error;

    const auto write = [&](llvm::raw_ostream& out) {
      encoded->write(out);
      size_t written = encoded->size();
      for (const Trailer& trailer : trailers_) {
        const size_t offset = trailer.table->integer(trailer.offset);
        out.write_zeros(offset - written) << trailer.bytes;
        written = offset + trailer.bytes.size();
      }
      if (tail_.isPinned)
        out.write_zeros(tail_.start - end) << tail_.bytes;
      out << movedArchive;
    };
    return transaction.addModel({transaction.path(), write});
  }

  Model& model_;
  Arena& arena_;
  const FileRecord* file_;
  Table& root_;
  SharedTables shared_;
  Tail tail_;
  std::vector<Trailer> trailers_;
};

} // namespace

std::vector<const Table*> TableList::close() {
  std::vector<const Table*> kept;
  for (size_t index = 0; index < tables_.size(); ++index) {
    positions_.push_back(static_cast<int64_t>(kept.size()));
    if (isKept_[index])
      kept.push_back(tables_[index]);
  }
  for (const auto& [table, field, index] : references_)
    if (table->integer(field) != positions_[index])
      table->setInteger(field, positions_[index]);
  return kept;
}

std::vector<int64_t> TableList::origins() const {
  std::vector<int64_t> indices;
  for (size_t index = 0; index < tables_.size(); ++index)
    if (isKept_[index])
      indices.push_back(index < readCount_ ? static_cast<int64_t>(index) : -1);
  return indices;
}

SharedTables::SharedTables(const Catalog& catalog, const FileRecord* file, const Table& root, Arena& arena)
    : catalog(catalog), arena(arena), buffers(root.tables("buffers")), codes(root.tables("operator_codes")) {
  if (buffers.size() == 0)
    buffers.add(Table::create(catalog.table("Buffer"), arena));
  if (!file)
    return;

  for (const GraphRecord& graph : file->graphs) {
    for (const TensorRecord& tensor : graph.tensors)
      buffers.setKept(tensor.table->integer("buffer"), false);
    for (const OpRecord& op : graph.ops)
      codes.setKept(op.table->integer("opcode_index"), false);
  }
  for (const int64_t index : metadataBuffers(root))
    buffers.setKept(index, false);
  // Buffer 0 stands for none.
  buffers.setKept(0, true);
  for (size_t index = 1; index < file->buffers.size(); ++index)
    oldBuffers_.try_emplace({file->buffers[index].data(), file->buffers[index].size()}, index);

  for (const auto [index, code] : llvm::enumerate(root.tables("operator_codes"))) {
    const int64_t version = code->integer("version");
    codeIndices_.try_emplace({catalog.codeIn(*code), code->bytes("custom_code"), version}, index);
    int64_t& highest = highestVersions_[{catalog.codeIn(*code), code->bytes("custom_code")}];
    highest = std::max(highest, version);
  }
}

size_t SharedTables::bufferFor(llvm::StringRef bytes) {
  if (const size_t old = bytes.empty() ? 0 : oldBuffers_.lookup({bytes.data(), bytes.size()}))
    return old;
  const auto [entry, isNew] = newBuffers_.try_emplace(bytes);
  if (isNew) {
    Table& buffer = Table::create(catalog.table("Buffer"), arena);
    buffer.setBytes("data", bytes);
    entry->second = buffers.add(buffer);
  }
  return entry->second;
}

size_t SharedTables::codeFor(int64_t code, llvm::StringRef customCode, int64_t version) {
  const auto [entry, isNew] = codeIndices_.try_emplace({code, customCode, version});
  if (isNew) {
    Table& table = Table::create(catalog.table("OperatorCode"), arena);
    table.setInteger("deprecated_builtin_code", std::min<int64_t>(code, INT8_MAX));
    table.setInteger("builtin_code", code);
    table.setInteger("version", version);
    if (!customCode.empty())
      table.setBytes("custom_code", customCode);
    entry->second = codes.add(table);
  }
  return entry->second;
}

int64_t SharedTables::highestVersionOf(int64_t code, llvm::StringRef customCode) const {
  const auto found = highestVersions_.find({code, customCode});
  return found == highestVersions_.end() ? 1 : found->second;
}

llvm::Error writeModel(const Catalog& catalog, Model& model, Transaction& transaction) {
  if (model.dialect().name() != catalog.name())
    return failure("a model of the dialect {} cannot be written as .{}", model.dialect().name(),
                   catalog.name());
  const FileRecord* file = recordOf(model);
  if (file && !file->root->tables("external_buffer_groups").empty() &&
      !llvm::sys::fs::equivalent(folderOf(file->path), folderOf(transaction.path())))
    return failure("the model has weights in other files, so it can be written only to its own folder");
  if (file && !model.isModified)
    return transaction.addModel(OutputFile::of(transaction.path(), file->file->getBuffer()));
  if (!file)
    inferTypes(model);
  return ModelWriter(catalog, model, file).run(transaction);
}

} // namespace rulec::tflite_format
