// Offsets point forward, so each table goes before its children. All strings and vectors of scalars go last,
// which lets weights be written straight from where they lie.
#include "runtime/io/flatbuffer/codec.h"
#include "runtime/support/error.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/MathExtras.h>

namespace rulec::flatbuffer {

using llvm::support::endian::write16le;
using llvm::support::endian::write32le;

class Encoder {
public:
  llvm::Expected<Encoded> run(const Table& root, llvm::StringRef identifier) {
    head_.assign(4, '\0');
    head_ += identifier;
    link(0, writeTable(root));

    Encoded encoded;
    placeLeaves(encoded);
    if (encoded.size_ > INT32_MAX)
      return failure("the model needs {} bytes, and a FlatBuffer holds at most 2 GiB", encoded.size_);
    encoded.head_ = std::move(head_);
    return encoded;
  }

private:
  struct Reference {
    size_t from;
    llvm::StringRef bytes;
    size_t width;
    size_t alignment;
    bool isString;
  };

  void link(size_t from, size_t to) { write32le(&head_[from], to - from); }

  size_t reserve(size_t size, size_t alignment) {
    const size_t position = llvm::alignTo(head_.size(), alignment);
    head_.resize(position + size);
    return position;
  }

  /// A string is followed by a zero byte.
  void placeLeaves(Encoded& encoded) {
    // What the file shared stays shared.
    llvm::DenseMap<std::tuple<const char*, size_t, size_t, size_t, unsigned>, size_t> placed;
    size_t end = head_.size();
    for (const auto& [from, bytes, width, alignment, isString] : references_) {
      const size_t position = llvm::alignTo(end + 4, std::max<size_t>({width, alignment, 4})) - 4;
      const auto [entry, isNew] = placed.try_emplace(
          {bytes.empty() ? nullptr : bytes.data(), bytes.size(), width, alignment, isString}, position);
      link(from, entry->second);
      if (!isNew)
        continue;
      encoded.leaves_.push_back({position, static_cast<uint32_t>(bytes.size() / width), bytes});
      end = position + 4 + bytes.size() + (isString ? 1 : 0);
    }
    encoded.size_ = llvm::alignTo(end, 4);
  }

  /// The bytes that the table itself holds of a field.
  static size_t inlineSize(const Table& table, const Field& field) {
    if (!table.has(field) || (field.kind == FieldKind::Union && !table.table(field)))
      return 0;
    return field.kind == FieldKind::Scalar ? sizeOf(field.scalar) : 4;
  }

  /// Where each slot goes in a table that starts 4 bytes past a multiple of `alignment`, widest first.
  struct Arrangement {
    llvm::SmallVector<uint16_t, 16> offsets;
    size_t size = 4;
    size_t alignment = 4;
  };

  static Arrangement arrange(const Table& table) {
    Arrangement arrangement;
    const auto place = [&](size_t slot, size_t size) {
      arrangement.offsets.resize(std::max(arrangement.offsets.size(), slot + 1));
      arrangement.offsets[slot] = arrangement.size;
      arrangement.size += size;
      arrangement.alignment = std::max(arrangement.alignment, size);
    };
    for (const size_t size : {8, 4, 2, 1}) {
      for (const Field& field : table.layout().fields) {
        if (inlineSize(table, field) == size)
          place(field.slot, size);
        if (size == 1 && field.kind == FieldKind::Union && table.has(field))
          place(field.slot - 1, 1);
      }
    }
    return arrangement;
  }

  size_t writeVtable(const Arrangement& arrangement) {
    std::string vtable(4 + 2 * arrangement.offsets.size(), '\0');
    write16le(vtable.data(), vtable.size());
    write16le(&vtable[2], arrangement.size);
    for (size_t slot = 0; slot < arrangement.offsets.size(); ++slot)
      write16le(&vtable[4 + 2 * slot], arrangement.offsets[slot]);
    const auto [entry, isNew] = vtables_.try_emplace(vtable);
    if (isNew) {
      entry->second = reserve(0, 2);
      head_ += vtable;
    }
    return entry->second;
  }

  size_t writeTable(const Table& table) {
    const Arrangement arrangement = arrange(table);
    const size_t vtable = writeVtable(arrangement);
    reserve(4, 4);
    const size_t start = reserve(arrangement.size - 4, arrangement.alignment) - 4;
    write32le(&head_[start], start - vtable);
    for (const Field& field : table.layout().fields) {
      if (field.kind == FieldKind::Union && table.has(field))
        head_[start + arrangement.offsets[field.slot - 1]] = static_cast<char>(table.tag(field));
      if (inlineSize(table, field) > 0)
        writeField(table, field, start + arrangement.offsets[field.slot]);
    }
    return start;
  }

  /// The position of the first of `count` offsets, in a vector that `from` refers to.
  size_t startOffsets(size_t from, size_t count) {
    const size_t vector = reserve(4 + 4 * count, 4);
    write32le(&head_[vector], count);
    link(from, vector);
    return vector + 4;
  }

  void writeField(const Table& table, const Field& field, size_t position) {
    switch (field.kind) {
    case FieldKind::Scalar:
      return storeScalar(field.scalar, table.word(field), &head_[position]);
    case FieldKind::String:
    case FieldKind::Scalars:
      return references_.push_back({position, table.bytes(field), sizeOf(field.scalar), field.alignment,
                                    field.kind == FieldKind::String});
    case FieldKind::Table:
    case FieldKind::Union:
      return link(position, writeTable(*table.table(field)));
    case FieldKind::Strings: {
      const size_t first = startOffsets(position, table.strings(field).size());
      for (const auto [i, text] : llvm::enumerate(table.strings(field)))
        references_.push_back({first + 4 * i, text, 1, 1, true});
      return;
    }
    case FieldKind::Tables: {
      const size_t first = startOffsets(position, table.tables(field).size());
      for (const auto [i, child] : llvm::enumerate(table.tables(field)))
        link(first + 4 * i, writeTable(*child));
      return;
    }
    }
  }

  std::string head_;
  llvm::StringMap<size_t> vtables_;
  std::vector<Reference> references_;
};

llvm::Expected<Encoded> Encoded::of(const Table& root, llvm::StringRef identifier) {
  return Encoder().run(root, identifier);
}

void Encoded::write(llvm::raw_ostream& out) const {
  out << head_;
  size_t written = head_.size();
  for (const Leaf& leaf : leaves_) {
    char count[4];
    write32le(count, leaf.count);
    out.write_zeros(leaf.position - written).write(count, 4) << leaf.bytes;
    written = leaf.position + 4 + leaf.bytes.size();
  }
  out.write_zeros(size_ - written);
}

std::string Encoded::str() const {
  std::string bytes;
  llvm::raw_string_ostream out(bytes);
  write(out);
  return bytes;
}

} // namespace rulec::flatbuffer
