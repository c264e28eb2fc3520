#pragma once

#include "runtime/ir/dim.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>

#include <functional>

namespace rulec {

/// Reads what `DimTable::str` writes, and also parentheses and `%`.
class DimParser {
public:
  using Lookup = std::function<Dim(llvm::StringRef)>;

  static Dim parse(DimTable& table, llvm::StringRef text, Lookup lookup = {}) {
    if (!lookup)
      lookup = [&](llvm::StringRef name) { return name == "_" ? Dim() : table.symbol(name); };
    DimParser parser(table, text, std::move(lookup));
    const Dim dim = parser.sum();
    EXPECT_EQ(parser.rest_.str(), "") << text.str();
    return dim;
  }

private:
  DimParser(DimTable& table, llvm::StringRef text, Lookup lookup)
      : table_(table), rest_(text), lookup_(std::move(lookup)) {}

  bool take(llvm::StringRef token) {
    rest_ = rest_.ltrim();
    return rest_.consume_front(token);
  }

  Dim sum() {
    for (Dim dim = product();;) {
      if (take("+"))
        dim = table_.add(dim, product());
      else if (take("-"))
        dim = table_.subtract(dim, product());
      else
        return dim;
    }
  }

  Dim product() {
    for (Dim dim = factor();;) {
      if (take("*"))
        dim = table_.multiply(dim, factor());
      else if (take("%"))
        dim = table_.modulo(dim, factor());
      else
        return dim;
    }
  }

  Dim sumUpTo(llvm::StringRef end) {
    const Dim dim = sum();
    EXPECT_TRUE(take(end));
    return dim;
  }

  Dim factor() {
    rest_ = rest_.ltrim();
    if (int64_t number = 0; !rest_.consumeInteger(10, number))
      return Dim::number(number);
    if (take("-"))
      return table_.subtract(Dim::number(0), factor());
    if (take("("))
      return sumUpTo(")");
    for (const auto& [start, function] : {std::pair("div(", &DimTable::floorDivide),
                                          {"min(", &DimTable::min},
                                          {"max(", &DimTable::max},
                                          {"exact(", &DimTable::divideExactly}}) {
      if (take(start)) {
        const Dim left = sumUpTo(",");
        return (table_.*function)(left, sumUpTo(")"));
      }
    }
    const llvm::StringRef name = rest_.take_while([](char c) { return llvm::isAlpha(c) || c == '_'; });
    rest_ = rest_.drop_front(name.size());
    return lookup_(name);
  }

  DimTable& table_;
  llvm::StringRef rest_;
  Lookup lookup_;
};

} // namespace rulec
