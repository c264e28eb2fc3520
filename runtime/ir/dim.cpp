#include "runtime/ir/dim.h"

#include "runtime/ir/dim_polynomial.h"
#include "runtime/ir/dtype.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Unicode.h>

#include <deque>
#include <numeric>

namespace rulec {

using symbolic::Atom;
using symbolic::Interval;
using symbolic::Polynomial;
using symbolic::Term;

namespace {

/// Well short of INT64_MAX, so that a slice from `size - INT64_MAX` is seen to start before the beginning.
constexpr int64_t maxSymbolSize = int64_t{1} << 62;

bool isPlainName(llvm::StringRef name) {
  static constexpr llvm::StringLiteral reserved[] = {"_",  "if",  "else", "for",   "in",   "is",  "and",
                                                     "or", "not", "true", "false", "none", "inf", "nan"};
  return !llvm::isDigit(name.front()) &&
         llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; }) &&
         !llvm::is_contained(reserved, name) && !parseDType(name);
}

std::string spellSymbol(llvm::StringRef name) {
  if (isPlainName(name))
    return name.str();
  const bool isPrintable = llvm::sys::unicode::columnWidthUTF8(name) >= 0;
  std::string text = "`";
  for (const char c : name) {
    if (c == '`' || c == '\\')
      text += {'\\', c};
    else if (c == '\n')
      text += "\\n";
    else if (llvm::isPrint(c) || (isPrintable && !llvm::isASCII(c)))
      text += c;
    else
      text += "\\x" + llvm::toHex(llvm::StringRef(&c, 1), /*LowerCase=*/true);
  }
  return text + '`';
}

llvm::StringRef bytesOf(llvm::ArrayRef<Dim> dims) {
  return {reinterpret_cast<const char*>(dims.data()), dims.size() * sizeof(Dim)};
}

} // namespace

struct DimTable::Impl {
  Polynomial expand(Dim dim) const {
    if (dim.isUnknown())
      return Polynomial::unknown();
    return dim.isNumber() ? Polynomial(dim.value()) : expressions[dim.id() - 1];
  }

  Dim intern(const Polynomial& polynomial) {
    if (polynomial.isUnknown())
      return {};
    if (const std::optional<int64_t> constant = polynomial.asConstant())
      return Dim::number(*constant);
    const auto [entry, isNew] = expressionIds.try_emplace(polynomial.str(), expressions.size() + 1);
    if (isNew)
      expressions.push_back(polynomial);
    return Dim::expression(entry->second);
  }

  Polynomial intern(Atom atom) {
    const std::string text = atom.text;
    return Polynomial(atoms.try_emplace(text, std::move(atom)).first->second);
  }

  Polynomial apply(Atom::Kind kind, const char* function, const Polynomial& left, const Polynomial& right,
                   Interval bounds) {
    if (left.isUnknown() || right.isUnknown())
      return Polynomial::unknown();
    if (bounds.isPoint())
      return Polynomial(static_cast<int64_t>(bounds.low()));
    std::string text = std::string(function) + "(" + left.str() + ", " + right.str() + ")";
    return intern(Atom{kind, left, right, "", std::move(text), 1 + left.weight() + right.weight(), bounds});
  }

  /// Neither may be known to be the smaller.
  Dim extremum(Atom::Kind kind, Dim a, Dim b) {
    Polynomial left = expand(a);
    Polynomial right = expand(b);
    if (std::pair(b.isNumber(), right.str()) < std::pair(a.isNumber(), left.str()))
      std::swap(left, right);
    if (kind == Atom::Kind::Min)
      return intern(apply(kind, "min", left, right, left.bounds().min(right.bounds())));
    return intern(apply(kind, "max", left, right, left.bounds().max(right.bounds())));
  }

  Polynomial floorDivide(const Polynomial& dividend, const Polynomial& divisor) {
    const Interval bounds = divisor.bounds();
    if (bounds.containsZero())
      return Polynomial::unknown();
    if (bounds.high() < 0)
      return divideByPositive(dividend * -1, divisor * -1, -bounds);
    return divideByPositive(dividend, divisor, bounds);
  }

  Polynomial divideByPositive(const Polynomial& dividend, const Polynomial& divisor, Interval divisorBounds) {
    if (const std::optional<int64_t> constant = divisor.asConstant())
      return divideByConstant(dividend, *constant);
    if (Polynomial quotient = dividend.divideExactly(divisor); !quotient.isUnknown())
      return quotient;
    return apply(Atom::Kind::FloorDivide, "div", dividend, divisor,
                 dividend.bounds().floorDivide(divisorBounds));
  }

  /// Leaves as little as possible inside the division, so that equal sizes come out identical.
  Polynomial divideByConstant(const Polynomial& dividend, int64_t divisor) {
    auto [whole, rest] = dividend.divideCoefficients(divisor);
    if (rest.isUnknown() || rest.asConstant())
      return whole;

    // div(2 * h + 3, 4) is div(h + 1, 2).
    if (const int64_t common = std::gcd(rest.content(), divisor); common > 1)
      return whole + divideByConstant(rest.divideCoefficients(common).first, divisor / common);

    // div(div(h, 2) + w, 3) is div(h + 2 * w, 6).
    for (const Term& term : rest.terms()) {
      const Atom* atom = term.soleFactor();
      const std::optional<int64_t> inner = atom ? atom->constantDivisor() : std::nullopt;
      int64_t merged = 0;
      if (inner && term.coefficient == 1 && !llvm::MulOverflow(*inner, divisor, merged))
        return whole + divideByConstant(atom->left + rest.without(term) * *inner, merged);
    }
    return whole + apply(Atom::Kind::FloorDivide, "div", rest, Polynomial(divisor),
                         rest.bounds().floorDivide(Interval(divisor)));
  }

  Interval bounds(Dim dim) const { return dim.isNumber() ? Interval(dim.value()) : expand(dim).bounds(); }

  Interval differenceBounds(Dim a, Dim b) const {
    const Polynomial difference = expand(a) - expand(b);
    return difference.isUnknown() ? bounds(a) + -bounds(b) : difference.bounds();
  }

  /// By their text. Entries never move.
  llvm::StringMap<Atom> atoms;
  llvm::StringMap<uint32_t> expressionIds;
  std::deque<Polynomial> expressions;
  llvm::StringMap<Dim> symbols;

  Arena arena;
  /// Each key is the bytes of its list.
  llvm::DenseMap<llvm::StringRef, List<Dim>> shapes;
};

DimTable::DimTable() : impl_(std::make_unique<Impl>()) {}
DimTable::~DimTable() = default;

Dim DimTable::symbol(llvm::StringRef name) {
  if (name.empty())
    return {};
  Dim& dim = impl_->symbols[name];
  if (dim.isUnknown()) {
    Atom atom;
    atom.name = name;
    atom.text = spellSymbol(name);
    atom.bounds = Interval(0, maxSymbolSize);
    dim = impl_->intern(impl_->intern(std::move(atom)));
  }
  return dim;
}

std::optional<llvm::StringRef> DimTable::symbolName(Dim dim) const {
  if (!dim.isExpression())
    return std::nullopt;
  const llvm::ArrayRef<Term> terms = impl_->expressions[dim.id() - 1].terms();
  const Atom* atom = terms.front().soleFactor();
  if (terms.size() != 1 || terms.front().coefficient != 1 || !atom || atom->kind != Atom::Kind::Symbol)
    return std::nullopt;
  return atom->name;
}

Dim DimTable::add(Dim a, Dim b) {
  if (int64_t sum = 0; a.isNumber() && b.isNumber())
    return llvm::AddOverflow(a.value(), b.value(), sum) ? Dim() : Dim::number(sum);
  return impl_->intern(impl_->expand(a) + impl_->expand(b));
}

Dim DimTable::subtract(Dim a, Dim b) {
  if (int64_t difference = 0; a.isNumber() && b.isNumber())
    return llvm::SubOverflow(a.value(), b.value(), difference) ? Dim() : Dim::number(difference);
  return impl_->intern(impl_->expand(a) - impl_->expand(b));
}

Dim DimTable::multiply(Dim a, Dim b) {
  if (int64_t product = 0; a.isNumber() && b.isNumber())
    return llvm::MulOverflow(a.value(), b.value(), product) ? Dim() : Dim::number(product);
  return impl_->intern(impl_->expand(a) * impl_->expand(b));
}

Dim DimTable::floorDivide(Dim a, Dim b) {
  if (!a.isNumber() || !b.isNumber())
    return impl_->intern(impl_->floorDivide(impl_->expand(a), impl_->expand(b)));
  if (b.value() == 0 || llvm::divideSignedWouldOverflow(a.value(), b.value()))
    return {};
  return Dim::number(llvm::divideFloorSigned(a.value(), b.value()));
}

Dim DimTable::divideExactly(Dim a, Dim b) {
  if (a.isNumber() && b.isNumber())
    return modulo(a, b) == Dim::number(0) ? floorDivide(a, b) : Dim();
  return impl_->intern(impl_->expand(a).divideExactly(impl_->expand(b)));
}

Dim DimTable::modulo(Dim a, Dim b) { return subtract(a, multiply(b, floorDivide(a, b))); }

Dim DimTable::min(Dim a, Dim b) {
  if (less(b, a) == false)
    return a;
  return less(a, b) == false ? b : impl_->extremum(Atom::Kind::Min, a, b);
}

Dim DimTable::max(Dim a, Dim b) {
  if (less(a, b) == false)
    return a;
  return less(b, a) == false ? b : impl_->extremum(Atom::Kind::Max, a, b);
}

std::optional<bool> DimTable::equal(Dim a, Dim b) {
  if (a.isUnknown() || b.isUnknown())
    return std::nullopt;
  if (a == b || (a.isNumber() && b.isNumber()))
    return a == b;
  const Interval bounds = impl_->differenceBounds(a, b);
  if (!bounds.containsZero() || bounds.isPoint())
    return bounds.containsZero();

  // 2 * h is never 1.
  const Polynomial difference = impl_->expand(a) - impl_->expand(b);
  if (const int64_t step = difference.content(); step != 0 && difference.constantTerm() % step != 0)
    return false;
  return std::nullopt;
}

std::optional<bool> DimTable::less(Dim a, Dim b) {
  if (a.isUnknown() || b.isUnknown())
    return std::nullopt;
  if (a.isNumber() && b.isNumber())
    return a.value() < b.value();
  if (a == b || a == Dim::number(INT64_MAX) || b == Dim::number(INT64_MIN))
    return false;
  const Interval bounds = impl_->differenceBounds(a, b);
  if (bounds.high() < 0 || bounds.low() >= 0)
    return bounds.high() < 0;
  return std::nullopt;
}

std::string DimTable::str(Dim dim) const {
  return dim.isNumber() ? std::to_string(dim.value()) : impl_->expand(dim).str();
}

List<Dim> DimTable::shape(llvm::ArrayRef<Dim> dims) {
  if (dims.empty())
    return {};
  if (const auto found = impl_->shapes.find(bytesOf(dims)); found != impl_->shapes.end())
    return found->second;
  const auto list = List<Dim>::copy(impl_->arena, dims);
  impl_->shapes.try_emplace(bytesOf(list.array()), list);
  return list;
}

} // namespace rulec
