#include "runtime/ir/dim_polynomial.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <numeric>

namespace rulec::symbolic {
namespace {

/// Bounds the cost of every operation, and the depth to which atoms nest.
constexpr size_t maxWeight = 96;
/// How many atoms `bounds` looks into. Each may double the work.
constexpr int maxExpansions = 4;

/// An atom comes before those inside it.
bool atomPrecedes(const Atom* a, const Atom* b) {
  return a->weight != b->weight ? a->weight > b->weight : a != b && a->text < b->text;
}

bool termPrecedes(const Term& a, const Term& b) {
  if (a.factors.size() != b.factors.size())
    return a.factors.size() > b.factors.size();
  return std::lexicographical_compare(a.factors.begin(), a.factors.end(), b.factors.begin(), b.factors.end(),
                                      atomPrecedes);
}

std::optional<Term> divideTerm(const Term& dividend, const Term& divisor) {
  if (dividend.coefficient % divisor.coefficient != 0)
    return std::nullopt;
  Term quotient{dividend.coefficient / divisor.coefficient, dividend.factors};
  for (const Atom* factor : divisor.factors) {
    auto* position = llvm::find(quotient.factors, factor);
    if (position == quotient.factors.end())
      return std::nullopt;
    quotient.factors.erase(position);
  }
  return quotient;
}

/// Sound, but blind to what terms have in common: `h - 2 * div(h, 2)` seems to be anything.
template <typename Fn> Interval termwiseBounds(const Polynomial& polynomial, Fn boundsOfAtom) {
  Interval sum(0);
  for (const Term& term : polynomial.terms()) {
    Interval product(term.coefficient);
    for (const Atom* factor : term.factors)
      product = product * boundsOfAtom(*factor);
    sum = sum + product;
  }
  return sum;
}

Interval boundsOf(const Polynomial& polynomial, int expansions);

/// The bounds of `rest + scale * atom`, with the atom replaced by its definition so that terms can cancel.
Interval expandedBounds(const Polynomial& rest, int64_t scale, const Atom& atom, int expansions) {
  if (const std::optional<int64_t> divisor = atom.constantDivisor()) {
    // divisor * atom = left - remainder
    const Interval remainder(0, *divisor - 1);
    const Interval scaled =
        boundsOf(rest * *divisor + atom.left * scale, expansions) + remainder * Interval(-scale);
    const Interval by(*divisor);
    return scaled.floorDivide(by).intersect(-(-scaled).floorDivide(by));
  }
  const Interval left = boundsOf(rest + atom.left * scale, expansions);
  const Interval right = boundsOf(rest + atom.right * scale, expansions);
  return (atom.kind == Atom::Kind::Min) == (scale > 0) ? left.min(right) : left.max(right);
}

Interval boundsOf(const Polynomial& polynomial, int expansions) {
  if (polynomial.isUnknown())
    return {};
  const Interval bounds = termwiseBounds(polynomial, [](const Atom& atom) { return atom.bounds; });
  if (expansions == 0)
    return bounds;
  for (const Term& term : polynomial.terms()) {
    const Atom* atom = term.soleFactor();
    if (atom && (atom->kind == Atom::Kind::Min || atom->kind == Atom::Kind::Max || atom->constantDivisor()))
      return bounds.intersect(
          expandedBounds(polynomial.without(term), term.coefficient, *atom, expansions - 1));
  }
  return bounds;
}

} // namespace

Polynomial::Polynomial(int64_t constant) : isUnknown_(constant == INT64_MIN) {
  if (constant != 0 && !isUnknown_)
    terms_.push_back({constant, {}});
}

Polynomial::Polynomial(const Atom& atom) : Polynomial({Term{1, {&atom}}}) {}

Polynomial::Polynomial(llvm::SmallVector<Term, 2> terms) {
  llvm::stable_sort(terms, termPrecedes);
  for (Term& term : terms) {
    if (terms_.empty() || terms_.back().factors != term.factors)
      terms_.push_back(std::move(term));
    else if (llvm::AddOverflow(terms_.back().coefficient, term.coefficient, terms_.back().coefficient))
      isUnknown_ = true;
  }
  llvm::erase_if(terms_, [](const Term& term) { return term.coefficient == 0; });

  // Without INT64_MIN, every coefficient can be negated.
  isUnknown_ = isUnknown_ || weight() > maxWeight ||
               llvm::any_of(terms_, [](const Term& term) { return term.coefficient == INT64_MIN; });
  if (isUnknown_)
    terms_.clear();
}

Polynomial Polynomial::unknown() {
  Polynomial polynomial;
  polynomial.isUnknown_ = true;
  return polynomial;
}

std::optional<int64_t> Polynomial::asConstant() const {
  if (isUnknown_ || (!terms_.empty() && !terms_.front().factors.empty()))
    return std::nullopt;
  return constantTerm();
}

int64_t Polynomial::constantTerm() const {
  return !terms_.empty() && terms_.back().factors.empty() ? terms_.back().coefficient : 0;
}

const Atom* Polynomial::asAtom() const {
  return terms_.size() == 1 && terms_.front().coefficient == 1 ? terms_.front().soleFactor() : nullptr;
}

int64_t Polynomial::content() const {
  int64_t divisor = 0;
  for (const Term& term : terms_)
    if (!term.factors.empty())
      divisor = std::gcd(divisor, term.coefficient);
  return divisor;
}

size_t Polynomial::weight() const {
  size_t sum = 0;
  for (const Term& term : terms_)
    for (const Atom* factor : term.factors)
      sum += factor->weight;
  return sum;
}

bool Polynomial::isAnonymous() const {
  return isUnknown_ || llvm::any_of(terms_, [](const Term& term) {
           return llvm::any_of(term.factors, [](const Atom* factor) { return factor->isAnonymous; });
         });
}

Polynomial Polynomial::operator+(const Polynomial& other) const {
  if (isUnknown_ || other.isUnknown_)
    return unknown();
  llvm::SmallVector<Term, 2> terms = terms_;
  terms.append(other.terms_);
  return Polynomial(std::move(terms));
}

Polynomial Polynomial::operator*(const Polynomial& other) const {
  if (isUnknown_ || other.isUnknown_)
    return unknown();
  llvm::SmallVector<Term, 2> terms;
  for (const Term& a : terms_) {
    for (const Term& b : other.terms_) {
      Term& product = terms.emplace_back();
      if (llvm::MulOverflow(a.coefficient, b.coefficient, product.coefficient))
        return unknown();
      std::merge(a.factors.begin(), a.factors.end(), b.factors.begin(), b.factors.end(),
                 std::back_inserter(product.factors), atomPrecedes);
    }
  }
  return Polynomial(std::move(terms));
}

std::pair<Polynomial, Polynomial> Polynomial::divideCoefficients(int64_t divisor) const {
  if (isUnknown_)
    return {unknown(), unknown()};
  llvm::SmallVector<Term, 2> quotient, remainder;
  for (const Term& term : terms_) {
    quotient.push_back({llvm::divideFloorSigned(term.coefficient, divisor), term.factors});
    remainder.push_back({llvm::mod(term.coefficient, divisor), term.factors});
  }
  return {Polynomial(std::move(quotient)), Polynomial(std::move(remainder))};
}

Polynomial Polynomial::divideExactly(const Polynomial& divisor) const {
  if (divisor.terms_.empty())
    return unknown();
  // Long division. Each step adds a new term to the quotient, whose weight is bounded.
  Polynomial quotient;
  Polynomial remainder = *this;
  while (!remainder.terms_.empty() && !quotient.isUnknown_) {
    const std::optional<Term> term = divideTerm(remainder.terms_.front(), divisor.terms_.front());
    if (!term)
      return unknown();
    const Polynomial step({*term});
    quotient = quotient + step;
    remainder = remainder - step * divisor;
  }
  return remainder.isUnknown_ ? unknown() : quotient;
}

Interval Polynomial::bounds() const { return boundsOf(*this, maxExpansions); }

Interval Polynomial::boundsGiven(const Atom& atom, int64_t value) const {
  return termwiseBounds(*this, [&](const Atom& factor) {
    if (&factor == &atom)
      return Interval(value);
    if (factor.kind == Atom::Kind::Symbol || factor.kind == Atom::Kind::Broadcast)
      return factor.bounds;
    const Interval left = factor.left.boundsGiven(atom, value);
    if (factor.kind == Atom::Kind::FloorDivide)
      return factor.constantDivisor() ? left.floorDivide(factor.right.bounds()) : factor.bounds;
    const Interval right = factor.right.boundsGiven(atom, value);
    return factor.kind == Atom::Kind::Min ? left.min(right) : left.max(right);
  });
}

std::string Polynomial::str() const {
  if (terms_.empty())
    return isUnknown_ ? "_" : "0";
  std::string text;
  for (const Term& term : terms_) {
    if (!text.empty())
      text += term.coefficient < 0 ? " - " : " + ";
    else if (term.coefficient < 0)
      text += '-';

    const char* separator = "";
    if (std::abs(term.coefficient) != 1 || term.factors.empty()) {
      text += std::to_string(std::abs(term.coefficient));
      separator = " * ";
    }
    for (const Atom* factor : term.factors)
      text.append(std::exchange(separator, " * ")).append(factor->text);
  }
  return text;
}

} // namespace rulec::symbolic
