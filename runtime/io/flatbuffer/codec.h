// Between the bytes of a FlatBuffer and its tree.
#pragma once

#include "runtime/io/flatbuffer/table.h"

#include <llvm/Support/Error.h>
#include <llvm/Support/raw_ostream.h>

namespace rulec::flatbuffer {

struct Decoded {
  const Table* root;
  /// Just past the last byte that the tree refers to. What follows belongs to something else.
  size_t end;
};

/// Checks every offset and size, in time and memory linear in the size of `bytes`, which must outlive the
/// tree. A field or union member that the layout lacks is an error, since it could not be written back. What
/// a retired slot holds is dropped. Errors name the place: `subgraphs[0].tensors[3].shape`.
llvm::Expected<Decoded> decode(llvm::StringRef bytes, const TableLayout& root, Arena& arena);

/// The bytes of a tree, which still refer to its strings and vectors.
class Encoded {
public:
  /// `identifier` is empty or has four characters. Fails if the result would pass the format's 2 GiB. The
  /// size does not depend on the values of scalars.
  static llvm::Expected<Encoded> of(const Table& root, llvm::StringRef identifier);

  size_t size() const { return size_; }
  void write(llvm::raw_ostream& out) const;
  std::string str() const;

private:
  friend class Encoder;

  /// A string or a vector of scalars, whose count of elements goes at `position`.
  struct Leaf {
    size_t position;
    uint32_t count;
    llvm::StringRef bytes;
  };

  /// The tables and the vectors of offsets. The leaves follow them.
  std::string head_;
  std::vector<Leaf> leaves_;
  size_t size_ = 0;
};

} // namespace rulec::flatbuffer
