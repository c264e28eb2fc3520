#pragma once

#include "runtime/dialects/tflite/records.h"
#include "runtime/io/files/transaction.h"

#include <map>

namespace rulec::tflite_format {

llvm::Error writeModel(const Catalog& catalog, Model& model, Transaction& transaction);

/// One of a file's lists of tables, which others refer to by position. It starts as the list that was read.
/// Entries that lose their last reference are dropped, and the others close up in order.
class TableList {
public:
  explicit TableList(llvm::ArrayRef<const Table*> tables)
      : tables_(tables.begin(), tables.end()), isKept_(tables.size(), true), readCount_(tables.size()) {}

  size_t add(const Table& table) {
    tables_.push_back(&table);
    isKept_.push_back(true);
    return tables_.size() - 1;
  }
  const Table*& operator[](size_t index) { return tables_[index]; }
  size_t size() const { return tables_.size(); }

  void setKept(size_t index, bool isKept) { isKept_[index] = isKept; }
  /// Keeps an entry, and has `close` store its final position in a field of `table`.
  void refer(Table& table, const char* field, size_t index) {
    isKept_[index] = true;
    references_.push_back({&table, field, index});
  }

  /// The entries that are kept.
  std::vector<const Table*> close();
  /// After `close`. -1 stays.
  int64_t positionOf(int64_t index) const { return index < 0 ? index : positions_[index]; }
  /// For each entry that is kept, its index in the list that was read, or -1.
  std::vector<int64_t> origins() const;

private:
  struct Reference {
    Table* table;
    const char* field;
    size_t index;
  };

  std::vector<const Table*> tables_;
  std::vector<bool> isKept_;
  size_t readCount_;
  std::vector<Reference> references_;
  std::vector<int64_t> positions_;
};

/// What the subgraphs of a file that is being written share.
class SharedTables {
public:
  /// `file` is null for a model that was not read from this format.
  SharedTables(const Catalog& catalog, const FileRecord* file, const Table& root, Arena& arena);

  /// The index in `buffers` of one that holds `bytes`.
  size_t bufferFor(llvm::StringRef bytes);
  /// The index in `codes`.
  size_t codeFor(int64_t code, llvm::StringRef customCode, int64_t version);
  /// Of the op in the file that was read; 1 if it is not there.
  int64_t highestVersionOf(int64_t code, llvm::StringRef customCode) const;

  const Catalog& catalog;
  Arena& arena;
  TableList buffers;
  TableList codes;
  /// The ops whose custom options follow the FlatBuffer.
  std::vector<Table*> opsWithTrailingOptions;

private:
  /// The buffers that were read go by address, so that their bytes need not be touched.
  llvm::DenseMap<std::pair<const char*, size_t>, size_t> oldBuffers_;
  llvm::DenseMap<llvm::StringRef, size_t> newBuffers_;
  std::map<std::tuple<int64_t, llvm::StringRef, int64_t>, size_t> codeIndices_;
  std::map<std::pair<int64_t, llvm::StringRef>, int64_t> highestVersions_;
};

/// Its references to `shared` are filled in when those lists close.
llvm::Expected<WrittenSubgraph> writeSubgraph(const Graph& graph, SharedTables& shared);

} // namespace rulec::tflite_format
