// What the parts of the checker share: the items that files define, and the names in scope.
#pragma once

#include "compiler/check/check.h"
#include "compiler/check/expr_builder.h"
#include "compiler/check/op_signature.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringMap.h>

#include <map>

namespace rulec::check {

/// How deep helpers may use other helpers.
inline constexpr size_t maxHelperNesting = 64;
/// Of a type or a default. Both can double in size with each line of a file.
inline constexpr size_t maxParts = 1024;

/// An `fn`, `pattern`, `ops`, `op` or `enum` item. Each is checked once, when it is first needed.
struct Helper {
  const ast::File* file = nullptr;
  std::variant<const ast::Function*, const ast::Pattern*, const ast::OpSet*, const ast::OpDeclaration*,
               const ast::EnumDeclaration*>
      syntax;

  bool isChecked = false;
  /// Null if the item has an error.
  const Function* function = nullptr;
  /// For `ops` and `op`; empty if the item has an error.
  OpChoice ops;
  const Enumeration* enumeration = nullptr;
  /// For a `pattern`: what each parameter is converted to, where its alternatives have to agree.
  std::vector<std::optional<Type>> parameterTypes;
  /// Likewise for the names that `where` binds in braces, for the sake of the `let` and `when` there.
  llvm::StringMap<Type> typesOfNames;
  bool hasErrors = false;

  template <typename T> const T* as() const {
    const T* const* item = std::get_if<const T*>(&syntax);
    return item ? *item : nullptr;
  }
  const ast::Item& item() const {
    return std::visit([](const auto* item) -> const ast::Item& { return *item; }, syntax);
  }
};

class Checker {
public:
  Checker(const Dialect& dialect, const Imports& imports, Program& program, Diagnostics& diagnostics,
          bool isForBodies = false)
      : dialect(dialect), isForBodies(isForBodies), program(program), diagnostics(diagnostics),
        build(program, diagnostics), imports_(imports) {}

  /// In a body, and in each helper that it uses, ops are ONNX's. So this checks those helpers anew.
  Checker& forBodies();
  /// Whether a body has needed the helper.
  bool servesBody(const Helper& helper);
  /// Whether the item brings a new op, as against the body of some that the dialect has.
  bool declaresOp(const ast::OpDeclaration& item) const;
  /// Whose ops the names mean.
  const Dialect& ops() const { return isForBodies ? dialectOfBodies() : dialect; }

  /// `file` and all that it imports, directly or not, nearest first.
  std::vector<const ast::File*> visibleFiles(const ast::File& file) const;
  /// The helpers that `file` itself defines.
  llvm::ArrayRef<Helper*> helpersOf(const ast::File& file);
  /// The helper that `name` means in `file`: its own, or else one that it imports, directly or not.
  Helper* findHelper(const ast::File& file, llvm::StringRef name);
  std::vector<llvm::StringRef> helperNames(const ast::File& file);
  /// Checks any item but a `pattern`, unless that has been done. `use` is where it is needed.
  void require(Helper& helper, Span use);

  /// Marks a helper as being worked on, for as long as this lives. False, and reported, if it already is.
  class Visit {
  public:
    Visit(Checker& checker, const Helper& helper, Span use);
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit();
    explicit operator bool() const { return checker_ != nullptr; }

  private:
    Checker* checker_ = nullptr;
  };

  void reportDeepHelpers(Span span);
  /// `type`, or `Error`, and reported, if it is too large.
  Type limitSize(const Type& type, Span span);

  /// That of an `enum` item that `file` sees, or else the dialect's; null if there is none.
  const Enumeration* findEnumeration(const ast::File& file, llvm::StringRef name);
  std::vector<const Enumeration*> enumerationsIn(const ast::File& file);

  bool namesOps(const ast::File& file, llvm::StringRef name);
  /// The ops that `names`, each an op or a set, stand for together. Nothing, and reported, on a mistake.
  std::optional<OpChoice> resolveOps(const ast::File& file, llvm::ArrayRef<ast::Identifier> names);

  const Dialect& dialect;
  const bool isForBodies;
  Program& program;
  Diagnostics& diagnostics;
  ExprBuilder build;
  /// Where each of `Program::declaredProperties` is first declared.
  llvm::StringMap<Span> propertySpans;
  /// What each local that `f@...` binds may be.
  std::map<LocalId, OpChoice> opBindings;

  struct Option {
    Type type;
    Span span;
    /// Into `Program::options`.
    size_t index = 0;
  };
  /// Those without an error, by name.
  llvm::StringMap<Option> options;

private:
  struct FileHelpers {
    std::vector<Helper*> inOrder;
    llvm::StringMap<Helper*> byName;
  };

  FileHelpers& fileHelpers(const ast::File& file);
  /// The schema of an op that one of the dialect's bodies declares, or null.
  const OpSchema* findShipped(Name op) const;
  const OpSchema& adoptShipped(const OpSchema& shipped);

  std::unique_ptr<Checker> forBodies_;
  const Imports& imports_;
  std::deque<Helper> helpers_;
  std::map<const ast::File*, FileHelpers> files_;
  std::vector<const Helper*> visiting_;
};

/// The local names at one point of an item. Later ones hide earlier ones.
class Scope {
public:
  Scope(Checker& checker, const ast::File& file) : checker(checker), file(file) {}

  /// Binds the name to a new local. `_` gets one too, but binds nothing.
  LocalId declare(llvm::StringRef name, Type type, Span span);
  void bind(LocalId local);
  std::optional<LocalId> find(llvm::StringRef name) const;
  llvm::ArrayRef<LocalId> locals() const { return locals_; }

  /// Notes that an optional is not `none` from here on.
  void narrow(LocalId local) { narrowed_.push_back(local); }
  bool isNarrowed(LocalId local) const;

  struct Mark {
    size_t locals = 0;
    size_t narrowed = 0;
  };
  Mark mark() const { return {locals_.size(), narrowed_.size()}; }
  /// Forgets all since `mark`, and warns of the names that were never used.
  void leave(Mark mark);

  Checker& checker;
  const ast::File& file;
  /// The rule whose pattern has been checked; null in a helper.
  const Rule* rule = nullptr;
  /// What loops have found out about the names that they carry, by where those are assigned. A loop that is
  /// checked again starts from there, or nested ones would take exponential time.
  llvm::DenseMap<const char*, Type> carriedTypes;
  /// What loops leave in the names that their turns read. No warning is due if nothing reads it afterwards.
  llvm::DenseSet<LocalId> usedByLoops;

private:
  std::vector<LocalId> locals_;
  llvm::StringMap<llvm::SmallVector<LocalId, 1>> byName_;
  std::vector<LocalId> narrowed_;
};

} // namespace rulec::check
