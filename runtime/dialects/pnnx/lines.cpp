#include "runtime/dialects/pnnx/lines.h"

#include "runtime/support/error.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>

namespace rulec::pnnx {
namespace {

constexpr llvm::StringRef magic = "7767517";
constexpr llvm::StringRef byteOrderMark = "\xEF\xBB\xBF";
constexpr unsigned columnWidth = 24;

llvm::SmallVector<llvm::StringRef, 16> tokensOf(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef, 16> tokens;
  llvm::SplitString(text, tokens);
  return tokens;
}

/// An op may read one value twice, in two roles.
llvm::Error addRole(Line& line, Item role) {
  for (Line::Operand& operand : line.operands)
    if (operand.name == role.value && operand.role.empty()) {
      operand.role = role.key;
      return llvm::Error::success();
    }
  return failure("${} names {:?}, but the op has no such input left", role.key, role.value);
}

llvm::Error parseItems(llvm::ArrayRef<llvm::StringRef> tokens, Line& line) {
  llvm::SmallDenseSet<llvm::StringRef, 16> keys;
  for (const llvm::StringRef token : tokens) {
    const auto [key, value] = token.split('=');
    const char sign = token.front();
    const Item item{llvm::is_contained({'@', '$', '#'}, sign) ? key.drop_front() : key, value};
    if (key == token || item.key.empty())
      return failure("expected key=value, not {:?}", token);
    if (sign == '#')
      line.types.push_back(item);
    else if (!keys.insert(key).second)
      return failure("{:?} is given twice", key);
    else if (sign != '$')
      (sign == '@' ? line.weights : line.parameters).push_back(item);
    else if (llvm::Error error = addRole(line, item))
      return error;
  }
  return llvm::Error::success();
}

llvm::Error parseLine(Line& line) {
  const auto tokens = tokensOf(line.text);
  size_t operandCount = 0;
  size_t resultCount = 0;
  if (tokens.size() < 4 || tokens[2].getAsInteger(10, operandCount) ||
      tokens[3].getAsInteger(10, resultCount))
    return failure("expected an op's type, its name, and its numbers of inputs and outputs");
  line.type = tokens[0];
  line.name = tokens[1];

  const auto rest = llvm::ArrayRef(tokens).drop_front(4);
  const auto names = rest.take_until([](llvm::StringRef token) { return token.contains('='); });
  if (operandCount > names.size() || resultCount > names.size() - operandCount)
    return failure("the op has {} inputs and {} outputs, but names only {}", operandCount, resultCount,
                   names.size());
  for (const llvm::StringRef name : names.take_front(operandCount))
    line.operands.push_back({name, {}, line.operands.size()});
  llvm::append_range(line.results, names.slice(operandCount, resultCount));
  return parseItems(rest.drop_front(operandCount + resultCount), line);
}

void printLine(const Line& line, llvm::raw_ostream& out) {
  out << llvm::left_justify(line.type, columnWidth) << ' ' << llvm::left_justify(line.name, columnWidth)
      << ' ' << line.operands.size() << ' ' << line.results.size();
  for (const Line::Operand& operand : line.operands)
    out << ' ' << operand.name;
  for (const llvm::StringRef result : line.results)
    out << ' ' << result;
  for (const Item& item : line.parameters)
    out << ' ' << item.key << '=' << item.value;
  for (const Item& item : line.weights)
    out << " @" << item.key << '=' << item.value;
  for (const Line::Operand& operand : line.operands)
    if (!operand.role.empty())
      out << " $" << operand.role << '=' << operand.name;
  for (const Item& item : line.types)
    out << " #" << item.key << '=' << item.value;
}

} // namespace

const Item* findItem(llvm::ArrayRef<Item> items, llvm::StringRef key) {
  const Item* found = llvm::find_if(items, [&](const Item& item) { return item.key == key; });
  return found == items.end() ? nullptr : found;
}

llvm::Expected<Listing> parseListing(llvm::StringRef text) {
  Listing listing;
  listing.hasByteOrderMark = text.consume_front(byteOrderMark);
  const auto [first, afterFirst] = text.split('\n');
  if (first.trim() != magic)
    return failure("line 1: expected {}, with which a PNNX file starts", magic);
  if (first.ends_with("\r"))
    listing.newline = "\r\n";

  // The number of operands is not held against the file, since pnnx may count some that it has dropped.
  const auto [second, body] = afterFirst.split('\n');
  const auto counts = tokensOf(second);
  size_t opCount = 0;
  size_t operandCount = 0;
  if (counts.size() != 2 || counts[0].getAsInteger(10, opCount) || counts[1].getAsInteger(10, operandCount))
    return failure("line 2: expected the numbers of ops and of operands");

  size_t number = 2;
  for (const llvm::StringRef row : llvm::split(body, '\n')) {
    ++number;
    if (row.trim().empty())
      continue;
    Line& line = listing.lines.emplace_back();
    line.number = number;
    line.text = row.rtrim('\r');
    if (llvm::Error error = parseLine(line))
      return failure("line {}: {}", number, toString(std::move(error)));
  }
  if (listing.lines.size() != opCount)
    return failure("line 2: it announces {} ops, but {} follow", opCount, listing.lines.size());
  return listing;
}

void printListing(const Listing& listing, llvm::raw_ostream& out) {
  size_t operandCount = 0;
  for (const Line& line : listing.lines)
    operandCount += line.results.size();
  out << (listing.hasByteOrderMark ? byteOrderMark : "") << magic << listing.newline;
  out << listing.lines.size() << ' ' << operandCount << listing.newline;
  for (const Line& line : listing.lines) {
    if (line.text.empty())
      printLine(line, out);
    else
      out << line.text;
    out << listing.newline;
  }
}

} // namespace rulec::pnnx
