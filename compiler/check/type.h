// The static types of the rule language.
#pragma once

#include "runtime/ir/schema.h"
#include "runtime/support/error.h"

#include <optional>
#include <string>
#include <vector>

namespace rulec::check {

class Type {
public:
  enum Kind : uint8_t {
    /// Of an expression whose mistake has been reported. It fits everywhere, so errors do not cascade.
    Error,
    /// No value has it: `[]` is a list of these, and `none` an optional one.
    Never,
    Bool,
    Int,
    Float,
    Str,
    DType,
    Dim,
    Tensor,
    Value,
    /// A member of `enumeration()`. It is held as its name, and converts to and from `str`.
    Enum,
    /// `x.type`
    ValueType,
    /// `item(t)`, until its context says which scalar it is.
    Item,
    /// `f` in `f@Set(x)`. The names of arguments have this type too.
    Op,
    /// An element of `**rest`.
    Attribute,
    Graph,
    List,
    Optional,
    Tuple,

    // Rules cannot get hold of the rest.
    Unit,
    Node,
    NodeBuilder,
    ListBuffer,
    ArgumentKind,
    /// In the signature of a generic built-in function.
    Variable,
  };

  Type(Kind kind = Error) : kind_(kind) {} // NOLINT(*-explicit-*)
  static Type list(Type element) { return Type(List, element); }
  /// Optionals do not nest.
  static Type optional(Type element) { return element.is(Optional) ? element : Type(Optional, element); }
  static Type tuple(llvm::ArrayRef<Type> fields) { return Type(Tuple, fields); }
  static Type variable(unsigned index);
  static Type of(rulec::ArgumentKind kind);
  static Type of(const Enumeration& enumeration);
  static Type of(const Parameter& parameter);
  /// A type that `fn` parameters can name.
  static std::optional<Type> named(llvm::StringRef name);
  static std::vector<llvm::StringRef> names();

  Kind kind() const { return kind_; }
  bool is(Kind kind) const { return kind_ == kind; }
  llvm::ArrayRef<Type> parts() const { return parts_ ? llvm::ArrayRef(*parts_) : llvm::ArrayRef<Type>(); }
  /// Of a list or an optional.
  const Type& element() const { return parts().front(); }
  const Enumeration* enumeration() const { return enumeration_; }
  unsigned variableIndex() const { return variableIndex_; }
  Type withParts(llvm::ArrayRef<Type> parts) const { return Type(kind_, parts); }

  /// Counts itself and all types inside it.
  size_t size() const { return size_; }

  bool isText() const { return is(Str) || is(Enum); }
  bool isListOf(Kind kind) const { return is(List) && element().is(kind); }
  /// Whether it, or any type inside it, is of that kind.
  bool mentions(Kind kind) const;
  /// How an attribute would hold it.
  std::optional<rulec::ArgumentKind> argumentKind() const;

  bool operator==(const Type& other) const = default;
  /// As rules write it.
  std::string str() const;

private:
  Type(Kind kind, llvm::ArrayRef<Type> parts);
  auto operator<=>(const Type& other) const = default;

  Kind kind_;
  uint8_t variableIndex_ = 0;
  uint32_t size_ = 1;
  const Enumeration* enumeration_ = nullptr;
  /// Interned for the life of the process, so that a type is copied and compared as plain words.
  const std::vector<Type>* parts_ = nullptr;
};

/// How far an implicit conversion goes, for choosing among overloads. Nothing if there is none.
std::optional<unsigned> conversionCost(const Type& from, const Type& to);

/// The nearest type that both convert to.
std::optional<Type> commonType(const Type& a, const Type& b);

/// The dtype that NumPy, PyTorch or C would mean by `name`, such as `f32` by `float32`.
std::optional<DType> dtypeMeantBy(llvm::StringRef name);

} // namespace rulec::check

template <> struct fmt::formatter<rulec::check::Type> : fmt::formatter<std::string_view> {
  auto format(const rulec::check::Type& type, fmt::format_context& context) const {
    return fmt::formatter<std::string_view>::format(type.str(), context);
  }
};
