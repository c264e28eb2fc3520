#include "runtime/io/flatbuffer/codec.h"
#include "runtime/support/error.h"

#include <llvm/Support/Endian.h>

namespace rulec::flatbuffer {
namespace {

using llvm::support::endian::read16le;
using llvm::support::endian::read32le;

constexpr size_t maxDepth = 64;
/// Tables may share a vector, but a reader pays for each reference. This bounds them all, in file sizes.
constexpr size_t maxSharing = 64;

/// Stops at the first fault. The path to it is put together on the way out.
class Decoder {
public:
  Decoder(llvm::StringRef bytes, Arena& arena) : bytes_(bytes), arena_(arena), budget_(bytes.size()) {}

  llvm::Expected<Decoded> run(const TableLayout& layout) {
    if (const Table* root = tableBehind(0, layout, 0))
      return Decoded{root, end_};
    if (path_.empty())
      return failure("{}", fault_);
    return failure("in {}: {}", llvm::StringRef(path_).ltrim('.'), fault_);
  }

private:
  /// Where the fields of one table are.
  struct Slots {
    uint64_t table;
    const char* offsets;
    size_t count;

    /// 0 if the slot is not filled.
    uint64_t position(size_t slot) const {
      const uint16_t offset = slot < count ? read16le(offsets + 2 * slot) : 0;
      return offset ? table + offset : 0;
    }
  };

  bool fail(std::string fault) {
    fault_ = std::move(fault);
    return false;
  }

  bool covers(uint64_t position, uint64_t size) {
    if (position > bytes_.size() || size > bytes_.size() - position)
      return fail("the file is damaged or cut short: it refers to bytes outside itself");
    end_ = std::max<size_t>(end_, position + size);
    return true;
  }

  const char* at(uint64_t position) const { return bytes_.data() + position; }

  /// Replaces the position of an offset with that of its target, which has four bytes at least.
  bool follow(uint64_t& position) {
    if (!covers(position, 4))
      return false;
    // Shared tables are decoded once for each reference, so a small file could stand for a huge tree.
    if (budget_-- == 0)
      return fail("the file is damaged: its tables refer to each other too often");
    const uint32_t offset = read32le(at(position));
    position += offset;
    return offset == 0 ? fail("the file is damaged: an offset refers to itself") : covers(position, 4);
  }

  bool vectorBehind(uint64_t position, size_t width, llvm::StringRef& elements) {
    if (!follow(position))
      return false;
    const uint64_t size = uint64_t{read32le(at(position))} * width;
    if (!covers(position + 4, size))
      return false;
    vectorBytes_ += size;
    if (vectorBytes_ > maxSharing * bytes_.size())
      return fail("the file is damaged: its tables refer to the same vectors too often");
    elements = {at(position + 4), size};
    return true;
  }

  bool stringBehind(uint64_t position, llvm::StringRef& text) {
    return vectorBehind(position, 1, text) && covers(text.end() - bytes_.begin(), 1);
  }

  bool findSlots(uint64_t position, const TableLayout& layout, Slots& slots) {
    const uint64_t vtable = position - static_cast<int64_t>(static_cast<int32_t>(read32le(at(position))));
    if (!covers(vtable, 4))
      return false;
    const size_t size = read16le(at(vtable));
    if (size < 4 || size % 2 != 0 || size > 1024)
      return fail("the file is damaged: a table has no proper list of fields");
    if (!covers(vtable, size))
      return false;
    slots = {position, at(vtable + 4), size / 2 - 2};
    for (size_t slot = layout.slotCount; slot < slots.count; ++slot)
      if (slots.position(slot))
        return fail(fmt::format("field {} of {} is unknown to rulec, which could not write it back; the file "
                                "is damaged or of a newer version of the format",
                                slot, layout.name));
    return true;
  }

  const Table* tableBehind(uint64_t position, const TableLayout& layout, size_t depth) {
    if (depth > maxDepth) {
      fail(fmt::format("tables nest more than {} deep", maxDepth));
      return nullptr;
    }
    Slots slots{};
    if (!follow(position) || !findSlots(position, layout, slots))
      return nullptr;
    Table& table = Table::create(layout, arena_);
    for (const Field& field : layout.fields) {
      const bool isRead = field.kind == FieldKind::Union
                              ? readUnion(slots, field, table, depth)
                              : readField(slots.position(field.slot), field, table, depth);
      if (!isRead) {
        path_ = fmt::format(".{}{}", field.name, path_);
        return nullptr;
      }
    }
    return &table;
  }

  bool readUnion(const Slots& slots, const Field& field, Table& table, size_t depth) {
    const uint64_t tagPosition = slots.position(field.slot - 1);
    if (!tagPosition)
      return true;
    if (!covers(tagPosition, 1))
      return false;
    const int tag = static_cast<uint8_t>(*at(tagPosition));
    if (tag == 0)
      return true;
    table.setTag(field, tag);
    const uint64_t position = slots.position(field.slot);
    if (!position)
      return true;
    const TableLayout* member = field.members->tableOf(tag);
    if (!member)
      return fail(
          fmt::format("member {} of {} is unknown to rulec, which could not write it back; the file is "
                      "damaged or of a newer version of the format",
                      tag, field.members->tags.names.name));
    return readChild(position, *member, field, table, depth);
  }

  bool readChild(uint64_t position, const TableLayout& layout, const Field& field, Table& table,
                 size_t depth) {
    const Table* child = tableBehind(position, layout, depth + 1);
    if (child)
      table.setTable(field, *child);
    return child != nullptr;
  }

  bool readField(uint64_t position, const Field& field, Table& table, size_t depth) {
    if (!position)
      return true;
    llvm::StringRef bytes;
    switch (field.kind) {
    case FieldKind::Scalar:
      if (!covers(position, sizeOf(field.scalar)))
        return false;
      table.setWord(field, loadScalar(field.scalar, at(position)));
      return true;
    case FieldKind::String:
    case FieldKind::Scalars:
      if (field.kind == FieldKind::String ? !stringBehind(position, bytes)
                                          : !vectorBehind(position, sizeOf(field.scalar), bytes))
        return false;
      table.setBytes(field, bytes);
      return true;
    case FieldKind::Table:
      return readChild(position, *field.table, field, table, depth);
    default:
      return vectorBehind(position, 4, bytes) && readOffsets(bytes, field, table, depth);
    }
  }

  bool readOffsets(llvm::StringRef offsets, const Field& field, Table& table, size_t depth) {
    llvm::SmallVector<const Table*> tables;
    llvm::SmallVector<llvm::StringRef> strings;
    for (size_t i = 0; i < offsets.size() / 4; ++i) {
      const uint64_t position = offsets.begin() - bytes_.begin() + 4 * i;
      if (field.table ? !tables.emplace_back(tableBehind(position, *field.table, depth + 1))
                      : !stringBehind(position, strings.emplace_back())) {
        path_ = fmt::format("[{}]{}", i, path_);
        return false;
      }
    }
    if (field.table)
      table.setTables(field, tables, arena_);
    else
      table.setStrings(field, strings, arena_);
    return true;
  }

  llvm::StringRef bytes_;
  Arena& arena_;
  size_t budget_;
  size_t vectorBytes_ = 0;
  size_t end_ = 0;
  std::string fault_;
  std::string path_;
};

} // namespace

llvm::Expected<Decoded> decode(llvm::StringRef bytes, const TableLayout& root, Arena& arena) {
  return Decoder(bytes, arena).run(root);
}

} // namespace rulec::flatbuffer
