// The canonical form of a symbolic size. Private to `DimTable`.
#pragma once

#include "runtime/ir/dim_interval.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include <optional>
#include <string>

namespace rulec::symbolic {

struct Atom;

/// A product of atoms, in their order. The empty one is 1.
using Monomial = llvm::SmallVector<const Atom*, 2>;

struct Term {
  int64_t coefficient;
  Monomial factors;

  /// The atom, if the term is a multiple of just one.
  const Atom* soleFactor() const { return factors.size() == 1 ? factors.front() : nullptr; }
};

/// A sum of terms with distinct monomials and no zero coefficient. They are in graded lexicographic order,
/// which depends only on how the atoms are written, and puts the constant last.
///
/// A polynomial that overflows or grows too large is unknown, as is all that is computed from it.
class Polynomial {
public:
  explicit Polynomial(int64_t constant = 0);
  explicit Polynomial(const Atom& atom);
  explicit Polynomial(llvm::SmallVector<Term, 2> terms);
  static Polynomial unknown();

  bool isUnknown() const { return isUnknown_; }
  llvm::ArrayRef<Term> terms() const { return terms_; }
  std::optional<int64_t> asConstant() const;
  int64_t constantTerm() const;
  /// The atom, if the polynomial is nothing else.
  const Atom* asAtom() const;
  /// The greatest common divisor of the coefficients other than the constant; 0 if there are none.
  int64_t content() const;
  /// How many atoms it takes to write.
  size_t weight() const;
  bool isAnonymous() const;

  Polynomial operator+(const Polynomial& other) const;
  Polynomial operator-(const Polynomial& other) const { return *this + other * -1; }
  Polynomial operator*(const Polynomial& other) const;
  Polynomial operator*(int64_t factor) const { return *this * Polynomial(factor); }
  Polynomial without(const Term& term) const { return *this - Polynomial({term}); }

  /// The quotient and the remainder of each coefficient, as in Python. `divisor` must be positive.
  std::pair<Polynomial, Polynomial> divideCoefficients(int64_t divisor) const;
  /// Unknown if there is a remainder.
  Polynomial divideExactly(const Polynomial& divisor) const;

  Interval bounds() const;
  /// The bounds while one atom has a given value.
  Interval boundsGiven(const Atom& atom, int64_t value) const;
  /// In the syntax of rules. Distinct polynomials have distinct text.
  std::string str() const;

private:
  llvm::SmallVector<Term, 2> terms_;
  bool isUnknown_ = false;
};

/// What a polynomial cannot express: a symbol, or a function of two polynomials. Each exists once.
struct Atom {
  enum class Kind : uint8_t { Symbol, FloorDivide, Min, Max, Broadcast };

  Kind kind = Kind::Symbol;
  /// A divisor is always positive.
  Polynomial left, right;
  /// A symbol's name, without quotes.
  std::string name;
  std::string text;
  /// More than that of any atom inside it.
  size_t weight = 1;
  Interval bounds;
  bool isAnonymous = false;

  std::optional<int64_t> constantDivisor() const {
    return kind == Kind::FloorDivide ? right.asConstant() : std::nullopt;
  }
};

} // namespace rulec::symbolic
