// The syntax of a .pnnx.param: two lines of header, then a line for each op.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <deque>

namespace rulec::pnnx {

inline constexpr llvm::StringRef inputType = "pnnx.Input";
inline constexpr llvm::StringRef outputType = "pnnx.Output";
inline constexpr llvm::StringRef constantType = "pnnx.Attribute";

/// `key=value`, without the sign that tells its kind.
struct Item {
  llvm::StringRef key;
  llvm::StringRef value;
};

/// Null if no item has the key.
const Item* findItem(llvm::ArrayRef<Item> items, llvm::StringRef key);

struct Line {
  struct Operand {
    llvm::StringRef name;
    /// From `$role=name`: the argument that it is. Empty if its place tells.
    llvm::StringRef role;
    /// Where the node has it.
    size_t position = 0;
  };

  llvm::StringRef type;
  llvm::StringRef name;
  llvm::SmallVector<Operand, 2> operands;
  llvm::SmallVector<llvm::StringRef, 1> results;
  llvm::SmallVector<Item, 0> parameters;
  /// `@key=type`, with the elements in the archive under `NAME.key`.
  llvm::SmallVector<Item, 0> weights;
  /// `#operand=type`
  llvm::SmallVector<Item, 2> types;

  /// Where it was read, and as what, up to the line feed. Unless `text` is empty, it is what gets printed.
  size_t number = 0;
  llvm::StringRef text;
};

struct Listing {
  std::deque<Line> lines;
  bool hasByteOrderMark = false;
  llvm::StringRef newline = "\n";
};

/// The result holds views of `text`.
llvm::Expected<Listing> parseListing(llvm::StringRef text);

void printListing(const Listing& listing, llvm::raw_ostream& out);

} // namespace rulec::pnnx
