// A symbolic size is a polynomial over atoms (dim_polynomial.h). An atom is a symbol, or a function that no
// polynomial can express: `div`, `min`, `max` or `broadcast` of two polynomials. Atoms and polynomials are
// interned by their text, so sizes that simplify alike get one id, and most comparisons are of two words.
//
// The form is canonical for sums and products, but only nearly so around the functions. Where ids differ, a
// comparison therefore bounds the difference of the two sizes, and answers only if the interval settles it.
// So an answer is always true, and a missing simplification costs a rewrite, never a wrong one.
//
// Inference adds assumptions: facts without which the model could not run. They take three forms, each cheap
// to use: a higher lower bound of an atom, an atom that equals a simpler one (a union-find), and a divisor
// that leaves no remainder. None is ever taken back, and none changes an interned polynomial, so each `Dim`
// that was handed out stays valid, and only answers about it get sharper.
#include "runtime/ir/dim.h"

#include "runtime/ir/dim_polynomial.h"
#include "runtime/ir/quoting.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include <array>
#include <deque>
#include <numeric>

namespace rulec {

using symbolic::Atom;
using symbolic::Interval;
using symbolic::Monomial;
using symbolic::Polynomial;
using symbolic::Term;

namespace {

/// Well short of INT64_MAX, so that a slice from `size - INT64_MAX` is seen to start before the beginning.
constexpr int64_t maxSymbolSize = int64_t{1} << 62;

/// For each divisor. Attention needs two: the queries, and fewer keys.
constexpr size_t maxMultiples = 8;

/// Of the lower bound of one atom. Each costs a visit to all atoms that have it inside them.
constexpr size_t maxRaises = 256;

enum class Question : uint8_t {
  Add,
  Subtract,
  Multiply,
  FloorDivide,
  DivideExactly,
  Broadcast,
  Equal,
  Less,
  Number
};

llvm::StringRef bytesOf(llvm::ArrayRef<Dim> dims) {
  return {reinterpret_cast<const char*>(dims.data()), dims.size() * sizeof(Dim)};
}

/// Whether `size` is sure to be 1 whenever `other` is. Broadcasting the two then gives `other`: either that
/// is 1 and so is `size`, or it is not 1 and wins.
bool isOneWith(const Polynomial& size, const Polynomial& other) {
  const Atom* atom = other.asAtom();
  if (!atom)
    return false;
  if (atom->kind == Atom::Kind::Broadcast)
    return llvm::any_of(std::array{&atom->left, &atom->right}, [&](const Polynomial* part) {
      return (*part - size).asConstant() == 0 || isOneWith(size, *part);
    });
  const Interval bounds = size.boundsGiven(*atom, 1);
  return bounds.isPoint() && bounds.low() == 1;
}

/// What the operands of a function, as they are bounded now, say of its result.
Interval boundsOfFunction(Atom::Kind kind, const Polynomial& left, const Polynomial& right) {
  const Interval a = left.bounds();
  const Interval b = right.bounds();
  if (kind == Atom::Kind::FloorDivide)
    return a.floorDivide(b.intersect(Interval(1, Interval::infinity)));
  if (kind == Atom::Kind::Broadcast)
    return {a.min(b).low(), a.max(b).high()};
  return kind == Atom::Kind::Min ? a.min(b) : a.max(b);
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
    atom.isAnonymous |=
        atom.kind == Atom::Kind::Broadcast || atom.left.isAnonymous() || atom.right.isAnonymous();
    const auto [entry, isNew] = atoms.try_emplace(text, std::move(atom));
    if (isNew)
      noteDependent(entry->second, entry->second);
    return Polynomial(entry->second);
  }

  void noteDependent(Atom& dependent, const Atom& function) {
    for (const Polynomial* part : {&function.left, &function.right})
      for (const Term& term : part->terms())
        for (const Atom* inner : term.factors)
          if (auto& known = dependents[inner]; known.empty() || known.back() != &dependent) {
            known.push_back(&dependent);
            noteDependent(dependent, *inner);
          }
  }

  /// So that the bounds of an atom do not depend on when it was made, which a rule that never fires may have
  /// done.
  void narrowDependents(const Atom& atom) {
    for (Atom* dependent : dependents[&atom])
      if (const Interval bounds = boundsOfFunction(dependent->kind, dependent->left, dependent->right)
                                      .intersect(dependent->bounds);
          bounds.low() <= bounds.high())
        dependent->bounds = bounds;
  }

  Dim makeSymbol(llvm::StringRef name, bool isAnonymous) {
    Atom atom;
    atom.name = name;
    // A name that looks like this is spelled in backquotes.
    atom.text = isAnonymous ? "?" + std::to_string(++anonymousCount) : spellName(name);
    atom.bounds = Interval(0, maxSymbolSize);
    atom.isAnonymous = isAnonymous;
    return intern(intern(std::move(atom)));
  }

  const Atom* asSymbol(Dim dim) const {
    const Atom* atom = dim.isExpression() ? expressions[dim.id() - 1].asAtom() : nullptr;
    return atom && atom->kind == Atom::Kind::Symbol ? atom : nullptr;
  }

  /// The root of its class in `equals`, to which the path is then shortened.
  Dim resolve(Dim dim) {
    Dim root = dim;
    while (root.isExpression() && equals.contains(root.id()))
      root = equals.at(root.id());
    while (dim != root)
      dim = std::exchange(equals[dim.id()], root);
    return root;
  }

  void noteAssumption() {
    ++assumptionCount;
    answers.shrink_and_clear();
  }

  /// Each is a number or an atom. The simpler comes to stand for both, and of two symbols the older. Two
  /// functions go by their text, since any rule may have been the first to write one down.
  void identify(Dim a, Dim b) {
    a = resolve(a);
    b = resolve(b);
    const auto complexity = [&](Dim dim) {
      const Polynomial polynomial = expand(dim);
      return std::tuple(polynomial.weight(), asSymbol(dim) ? dim.id() : 0, polynomial.str());
    };
    if (complexity(a) < complexity(b))
      std::swap(a, b);
    if (a.isNumber() || equal(a, b).has_value())
      return;
    assumeAtLeast(expand(b), bounds(a).low());
    equals[a.id()] = b;
    ++assumptionCount;
  }

  /// Solves for an atom, where the polynomial is the difference of two terms.
  void assumeZero(Polynomial difference) {
    if (difference.terms().size() != 2)
      return;
    // b * h == b * w gives h == w, but only if b cannot be 0.
    for (const Atom* factor : Monomial(difference.terms().back().factors))
      if (Polynomial rest = difference.divideExactly(Polynomial(*factor));
          !rest.isUnknown() && factor->bounds.low() > 0)
        difference = std::move(rest);
    const Term& first = difference.terms().front();
    const Atom* atom = first.soleFactor();
    const Polynomial value = (difference.without(first) * -1).divideExactly(Polynomial(first.coefficient));
    if (!atom || value.isUnknown())
      return;
    // div(n, m) == 2 gives n == 2 * m, if m is known to divide n.
    if (atom->kind == Atom::Kind::FloorDivide && value.asConstant() &&
        llvm::is_contained(multiples.lookup(atom->right.str()), intern(atom->left)))
      assumeZero(atom->left - atom->right * value);
    if (value.asConstant() || value.asAtom())
      identify(intern(Polynomial(*atom)), intern(value));
  }

  /// Learns only from a multiple of a product of atoms plus a constant.
  void assumeAtLeast(const Polynomial& polynomial, Interval::Bound least) {
    const llvm::ArrayRef<Term> terms = polynomial.terms();
    const int64_t constant = polynomial.constantTerm();
    if (terms.size() != (constant == 0 ? 1U : 2U) || terms.front().coefficient < 0 || least <= constant)
      return;
    const Term& term = terms.front();
    if (const Atom* atom = term.soleFactor())
      return assumeAtLeast(*atom, (least - constant - 1) / term.coefficient + 1);
    // The product is positive, so no factor is 0. How the rest is shared out is not known.
    for (const Atom* factor : term.factors)
      if (factor->bounds.low() >= 0)
        assumeAtLeast(*factor, 1);
  }

  /// Raises the bound, and passes on what that says of the operands. A bound that contradicts the known ones
  /// means that this part of the model never runs; it is ignored, since from an empty interval anything
  /// follows.
  void assumeAtLeast(const Atom& atom, Interval::Bound least) {
    if (least <= atom.bounds.low() || least > std::min<Interval::Bound>(atom.bounds.high(), maxSymbolSize) ||
        ++raises[&atom] > maxRaises)
      return;
    atoms.find(atom.text)->second.bounds = Interval(least, atom.bounds.high());
    narrowDependents(atom);
    noteAssumption();
    if (const std::optional<int64_t> divisor = atom.constantDivisor())
      assumeAtLeast(atom.left, least * *divisor);
    if (atom.kind == Atom::Kind::Min || atom.kind == Atom::Kind::Broadcast)
      for (const Polynomial* part : {&atom.left, &atom.right})
        assumeAtLeast(*part, atom.kind == Atom::Kind::Min ? least : 1);
  }

  /// The atom `function(left, right)`, or a number if its bounds leave no choice.
  Polynomial apply(Atom::Kind kind, const char* function, const Polynomial& left, const Polynomial& right) {
    if (left.isUnknown() || right.isUnknown())
      return Polynomial::unknown();
    const Interval bounds = boundsOfFunction(kind, left, right);
    if (bounds.isPoint())
      return Polynomial(static_cast<int64_t>(bounds.low()));
    std::string text = std::string(function) + "(" + left.str() + ", " + right.str() + ")";
    return intern(Atom{kind, left, right, "", std::move(text), 1 + left.weight() + right.weight(), bounds});
  }

  /// An atom whose operands may come in either order. It must not be known which of them it equals.
  Dim choice(Atom::Kind kind, Dim a, Dim b) {
    Polynomial left = expand(a);
    Polynomial right = expand(b);
    if (std::pair(b.isNumber(), right.str()) < std::pair(a.isNumber(), left.str()))
      std::swap(left, right);
    const char* function = kind == Atom::Kind::Min ? "min" : kind == Atom::Kind::Max ? "max" : "broadcast";
    return intern(apply(kind, function, left, right));
  }

  Polynomial floorDivide(const Polynomial& dividend, const Polynomial& divisor) {
    const Interval bounds = divisor.bounds();
    if (bounds.containsZero())
      return Polynomial::unknown();
    if (bounds.high() < 0)
      return divideByPositive(dividend * -1, divisor * -1);
    return divideByPositive(dividend, divisor);
  }

  Polynomial divideByPositive(const Polynomial& dividend, const Polynomial& divisor) {
    if (const std::optional<int64_t> constant = divisor.asConstant())
      return divideByConstant(dividend, *constant);
    if (Polynomial quotient = dividend.divideExactly(divisor); !quotient.isUnknown())
      return quotient;
    // Where `n` is known to be a multiple of `m`, div(2 * n, m) is 2 * div(n, m).
    for (const Dim multiple : multiples.lookup(divisor.str()))
      if (const int64_t times = dividend.divideExactly(expand(multiple)).asConstant().value_or(0); times > 1)
        return divideByPositive(expand(multiple), divisor) * times;
    return apply(Atom::Kind::FloorDivide, "div", dividend, divisor);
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
    return whole + apply(Atom::Kind::FloorDivide, "div", rest, Polynomial(divisor));
  }

  Interval bounds(Dim dim) const { return dim.isNumber() ? Interval(dim.value()) : expand(dim).bounds(); }

  /// Subtracts first, so that shared terms cancel: h + 1 exceeds h, although their intervals overlap.
  Interval differenceBounds(Dim a, Dim b) const {
    const Polynomial difference = expand(a) - expand(b);
    return difference.isUnknown() ? bounds(a) + -bounds(b) : difference.bounds();
  }

  /// The layers of a model ask the same questions, and algebra is slow. An assumption may change any answer.
  template <typename Compute> Dim remember(Question question, Dim a, Dim b, Compute compute) {
    const std::tuple key(static_cast<unsigned>(question), a.value(), b.value());
    if (const auto found = answers.find(key); found != answers.end())
      return found->second;
    const Dim answer = compute();
    return answers[key] = answer;
  }

  template <typename Compute>
  std::optional<bool> rememberTruth(Question question, Dim a, Dim b, Compute compute) {
    const Dim answer = remember(question, a, b, [&] {
      const std::optional<bool> truth = compute();
      return truth ? Dim::number(*truth) : Dim();
    });
    return answer.isNumber() ? std::optional(answer.value() != 0) : std::nullopt;
  }

  std::optional<bool> equal(Dim a, Dim b) const {
    const Interval bounds = differenceBounds(a, b);
    if (!bounds.containsZero() || bounds.isPoint())
      return bounds.containsZero();

    // 2 * h is never 1.
    const Polynomial difference = expand(a) - expand(b);
    if (const int64_t step = difference.content(); step != 0 && difference.constantTerm() % step != 0)
      return false;
    return std::nullopt;
  }

  std::optional<bool> less(Dim a, Dim b) const {
    const Interval bounds = differenceBounds(a, b);
    if (bounds.high() < 0 || bounds.low() >= 0)
      return bounds.high() < 0;
    return std::nullopt;
  }

  /// By their text. Entries never move.
  llvm::StringMap<Atom> atoms;
  /// The atoms that have an atom inside them, at any depth, each after those inside itself.
  llvm::DenseMap<const Atom*, llvm::SmallVector<Atom*, 2>> dependents;
  llvm::DenseMap<const Atom*, size_t> raises;
  size_t anonymousCount = 0;
  llvm::StringMap<uint32_t> expressionIds;
  std::deque<Polynomial> expressions;
  llvm::StringMap<Dim> symbols;
  llvm::StringMap<Dim> namesakes;
  /// By the id of an atom: a number or a simpler atom that it is assumed to equal.
  llvm::DenseMap<uint32_t, Dim> equals;
  /// By the text of a divisor: dims that it is assumed to divide.
  llvm::StringMap<llvm::SmallVector<Dim, 2>> multiples;
  size_t assumptionCount = 0;
  llvm::DenseMap<std::tuple<unsigned, int64_t, int64_t>, Dim> answers;

  Arena arena;
  /// Each key is the bytes of its list.
  llvm::DenseMap<llvm::StringRef, List<Dim>> shapes;
  /// The next op often has it too.
  List<Dim> lastShape;
};

DimTable::DimTable() : impl_(std::make_unique<Impl>()) {}
DimTable::~DimTable() = default;

Dim DimTable::symbol(llvm::StringRef name) {
  if (name.empty())
    return {};
  Dim& dim = impl_->symbols[name];
  if (dim.isUnknown())
    dim = impl_->makeSymbol(name, /*isAnonymous=*/false);
  return dim;
}

std::optional<llvm::StringRef> DimTable::symbolName(Dim dim) const {
  const Atom* atom = impl_->asSymbol(dim);
  if (!atom || atom->name.empty())
    return std::nullopt;
  return atom->isAnonymous ? llvm::StringRef(atom->name).rsplit('#').first : atom->name;
}

Dim DimTable::anonymousSymbol() { return impl_->makeSymbol("", /*isAnonymous=*/true); }

Dim DimTable::namesake(llvm::StringRef name) {
  Dim& dim = impl_->namesakes[name];
  if (dim.isUnknown())
    dim = impl_->makeSymbol(name, /*isAnonymous=*/true);
  return dim;
}

bool DimTable::hasNamesake(llvm::StringRef name) const { return impl_->namesakes.contains(name); }

bool DimTable::isAnonymous(Dim dim) const {
  return dim.isExpression() ? impl_->expressions[dim.id() - 1].isAnonymous() : dim.isUnknown();
}

void DimTable::assumePositive(Dim dim) {
  if (dim.isExpression())
    impl_->assumeAtLeast(impl_->expressions[dim.id() - 1], 1);
}

void DimTable::assumeEqual(Dim a, Dim b) {
  if (!equal(a, b).has_value())
    impl_->assumeZero(impl_->expand(resolve(a)) - impl_->expand(resolve(b)));
}

void DimTable::assumeDivisible(Dim dividend, Dim divisor) {
  if (!dividend.isExpression() || !divisor.isExpression())
    return;
  llvm::SmallVector<Dim, 2>& known = impl_->multiples[impl_->expand(divisor).str()];
  if (known.size() == maxMultiples || llvm::is_contained(known, dividend))
    return;
  known.push_back(dividend);
  impl_->noteAssumption();
}

Dim DimTable::resolve(Dim dim) const { return impl_->equals.empty() ? dim : impl_->resolve(dim); }

size_t DimTable::assumptionCount() const { return impl_->assumptionCount; }

DimTable::Progress DimTable::progress() const { return {impl_->assumptionCount, impl_->anonymousCount}; }

Dim DimTable::add(Dim a, Dim b) {
  if (int64_t sum = 0; a.isNumber() && b.isNumber())
    return llvm::AddOverflow(a.value(), b.value(), sum) ? Dim() : Dim::number(sum);
  return impl_->remember(Question::Add, a, b,
                         [&] { return impl_->intern(impl_->expand(a) + impl_->expand(b)); });
}

Dim DimTable::subtract(Dim a, Dim b) {
  if (int64_t difference = 0; a.isNumber() && b.isNumber())
    return llvm::SubOverflow(a.value(), b.value(), difference) ? Dim() : Dim::number(difference);
  return impl_->remember(Question::Subtract, a, b,
                         [&] { return impl_->intern(impl_->expand(a) - impl_->expand(b)); });
}

Dim DimTable::multiply(Dim a, Dim b) {
  if (int64_t product = 0; a.isNumber() && b.isNumber())
    return llvm::MulOverflow(a.value(), b.value(), product) ? Dim() : Dim::number(product);
  return impl_->remember(Question::Multiply, a, b,
                         [&] { return impl_->intern(impl_->expand(a) * impl_->expand(b)); });
}

Dim DimTable::floorDivide(Dim a, Dim b) {
  if (!a.isNumber() || !b.isNumber())
    return impl_->remember(Question::FloorDivide, a, b, [&] {
      return impl_->intern(impl_->floorDivide(impl_->expand(a), impl_->expand(b)));
    });
  if (b.value() == 0 || llvm::divideSignedWouldOverflow(a.value(), b.value()))
    return {};
  return Dim::number(llvm::divideFloorSigned(a.value(), b.value()));
}

Dim DimTable::divideExactly(Dim a, Dim b) {
  if (a.isNumber() && b.isNumber())
    return modulo(a, b) == Dim::number(0) ? floorDivide(a, b) : Dim();
  return impl_->remember(Question::DivideExactly, a, b,
                         [&] { return impl_->intern(impl_->expand(a).divideExactly(impl_->expand(b))); });
}

Dim DimTable::modulo(Dim a, Dim b) { return subtract(a, multiply(b, floorDivide(a, b))); }

Dim DimTable::min(Dim a, Dim b) {
  if (less(b, a) == false)
    return a;
  return less(a, b) == false ? b : impl_->choice(Atom::Kind::Min, a, b);
}

Dim DimTable::max(Dim a, Dim b) {
  if (less(a, b) == false)
    return a;
  return less(b, a) == false ? b : impl_->choice(Atom::Kind::Max, a, b);
}

Dim DimTable::product(llvm::ArrayRef<Dim> factors) {
  Dim product = Dim::number(1);
  for (const Dim factor : factors)
    product = multiply(product, factor);
  return product;
}

Dim DimTable::ceilDivide(Dim a, int64_t b) {
  return b == 1 ? a : floorDivide(add(a, Dim::number(b - 1)), Dim::number(b));
}

Dim DimTable::broadcast(Dim a, Dim b) {
  const Dim one = Dim::number(1);
  if (a == b || b == one)
    return a;
  if (a == one || b.isNumber())
    return b;
  if (equal(a, one) == false)
    return a;
  if (equal(b, one) == false)
    return b;
  if (a.isUnknown() || b.isUnknown())
    return {};
  return impl_->remember(Question::Broadcast, a, b, [&] {
    const Polynomial left = impl_->expand(a);
    const Polynomial right = impl_->expand(b);
    if (isOneWith(right, left))
      return a;
    return isOneWith(left, right) ? b : impl_->choice(Atom::Kind::Broadcast, a, b);
  });
}

std::optional<bool> DimTable::equal(Dim a, Dim b) {
  if (a.isUnknown() || b.isUnknown())
    return std::nullopt;
  a = resolve(a);
  b = resolve(b);
  if (a == b || (a.isNumber() && b.isNumber()))
    return a == b;
  return impl_->rememberTruth(Question::Equal, a, b, [&] { return impl_->equal(a, b); });
}

Dim DimTable::provenNumber(Dim dim) {
  if (dim.isExpression())
    dim = resolve(dim);
  if (!dim.isExpression())
    return dim;
  return impl_->remember(Question::Number, dim, {}, [&] {
    const Interval bounds = impl_->bounds(dim);
    return bounds.isPoint() ? Dim::number(static_cast<int64_t>(bounds.low())) : Dim();
  });
}

std::optional<bool> DimTable::less(Dim a, Dim b) {
  if (a.isUnknown() || b.isUnknown())
    return std::nullopt;
  if (a.isNumber() && b.isNumber())
    return a.value() < b.value();
  if (a == b || a == Dim::number(INT64_MAX) || b == Dim::number(INT64_MIN))
    return false;
  return impl_->rememberTruth(Question::Less, a, b, [&] { return impl_->less(a, b); });
}

std::string DimTable::str(Dim dim) const {
  if (const Atom* symbol = impl_->asSymbol(dim); symbol && symbol->isAnonymous && !symbol->name.empty()) {
    llvm::StringRef name = symbol->name;
    name.consume_back("#1");
    return spellName(name);
  }
  if (isAnonymous(dim))
    return "_";
  return dim.isNumber() ? std::to_string(dim.value()) : impl_->expand(dim).str();
}

List<Dim> DimTable::shape(llvm::ArrayRef<Dim> dims) {
  if (dims.empty())
    return {};
  if (dims == impl_->lastShape.array())
    return impl_->lastShape;
  if (const auto found = impl_->shapes.find(bytesOf(dims)); found != impl_->shapes.end())
    return impl_->lastShape = found->second;
  const auto list = List<Dim>::copy(impl_->arena, dims);
  impl_->shapes.try_emplace(bytesOf(list.array()), list);
  return impl_->lastShape = list;
}

} // namespace rulec
