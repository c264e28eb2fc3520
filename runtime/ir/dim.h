// Sizes that may be symbolic, and their algebra.
#pragma once

#include "runtime/support/list.h"

#include <memory>
#include <optional>
#include <string>

namespace rulec {

/// A number, an expression over symbols (an id in a `DimTable`), or unknown.
///
/// Ids take up a band of 2^32 numbers far from any that a model uses, so that the extremes of int64, which
/// slices do use, stay numbers. A number inside the band becomes unknown, which is always safe.
class Dim {
public:
  /// Unknown.
  Dim() = default;
  static Dim number(int64_t value) { return Dim(value).isNumber() ? Dim(value) : Dim(); }
  /// Ids start at 1.
  static Dim expression(uint32_t id) { return Dim(bandStart + id); }

  bool isNumber() const { return offsetInBand() > UINT32_MAX; }
  bool isUnknown() const { return bits_ == bandStart; }
  bool isExpression() const { return !isNumber() && !isUnknown(); }

  int64_t value() const { return bits_; }
  uint32_t id() const { return static_cast<uint32_t>(offsetInBand()); }

  /// The same representation. Two unknown dims are identical without being equal in size.
  bool operator==(const Dim&) const = default;

private:
  static constexpr int64_t bandStart = -0x5a5a'5a5a'0000'0000;

  explicit Dim(int64_t bits) : bits_(bits) {}
  uint64_t offsetInBand() const { return static_cast<uint64_t>(bits_) - static_cast<uint64_t>(bandStart); }

  int64_t bits_ = bandStart;
};

/// The symbols, expressions and shapes of one model, each stored once in a canonical form.
///
/// A symbol stands for any size from 0 to 2^62, and an expression is taken to fit an int64. An operation
/// yields unknown if an operand is unknown, if it overflows or may divide by zero, or if the expression
/// grows too large.
class DimTable {
public:
  DimTable();
  ~DimTable();

  Dim symbol(llvm::StringRef name);
  /// The name, if `dim` is just a symbol that has one.
  std::optional<llvm::StringRef> symbolName(Dim dim) const;
  /// A new symbol, for a size of which all that is known is that it equals itself.
  Dim anonymousSymbol();
  /// The anonymous symbol `NAME#N`. It goes by NAME, although it need not equal others that do.
  Dim namesake(llvm::StringRef name);
  /// Whether `namesake` has been asked for that name.
  bool hasNamesake(llvm::StringRef name) const;
  /// Whether `dim` is unknown, or means nothing outside this table. Either way it is written as unknown.
  bool isAnonymous(Dim dim) const;

  /// Narrows the sizes that symbols stand for, because the model cannot run unless `dim` is at least 1.
  void assumePositive(Dim dim);
  /// Likewise, because it cannot run unless the two are equal. Learns only where that comes down to two
  /// single symbols, functions or numbers.
  void assumeEqual(Dim a, Dim b);
  /// Likewise, because it cannot run unless the division leaves no remainder.
  void assumeDivisible(Dim dividend, Dim divisor);
  /// The simplest dim that this one is assumed to equal. Sums and products stay as they are.
  Dim resolve(Dim dim) const;
  /// Grows whenever an assumption tells something new.
  size_t assumptionCount() const;
  /// If this is the same after a computation as before, then doing it again would give the same dims.
  using Progress = std::pair<size_t, size_t>;
  Progress progress() const;

  Dim add(Dim a, Dim b);
  Dim subtract(Dim a, Dim b);
  Dim multiply(Dim a, Dim b);
  Dim product(llvm::ArrayRef<Dim> factors);
  Dim floorDivide(Dim a, Dim b);
  /// `b` must be positive.
  Dim ceilDivide(Dim a, int64_t b);
  /// The dim that gives `a` when multiplied by `b`, if there is one for every size. It is the quotient only
  /// where `b` is not zero, which is for the caller to know.
  Dim divideExactly(Dim a, Dim b);
  /// Takes the sign of `b`, as in Python.
  Dim modulo(Dim a, Dim b);
  Dim min(Dim a, Dim b);
  Dim max(Dim a, Dim b);
  /// Whichever is not 1, given that the two are equal otherwise. It is not the larger, since 0 beats 1.
  Dim broadcast(Dim a, Dim b);

  /// Comparisons have an answer only if it is the same for every size of every symbol.
  std::optional<bool> equal(Dim a, Dim b);
  std::optional<bool> less(Dim a, Dim b);
  /// The number that `equal` finds equal to `dim`, or unknown if there is none.
  Dim provenNumber(Dim dim);

  /// In the syntax of rules: `3`, `batch`, `2 * div(h, 2) + 1`, and `_` for unknown.
  std::string str(Dim dim) const;

  /// Identical shapes share one list.
  List<Dim> shape(llvm::ArrayRef<Dim> dims);

private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

} // namespace rulec
