// The fields of a table as the named arguments of an op.
#pragma once

#include "runtime/io/flatbuffer/table.h"
#include "runtime/ir/model.h"

namespace rulec::flatbuffer {

/// How rules see a field.
enum class Exposure : uint8_t {
  /// A scalar, string or vector is the like argument, and an enum is its member's name. The fields of a
  /// nested
  /// table have dotted names: `common.relu`. A vector of tables that hold only scalars and strings is one
  /// list
  /// for each field. Vectors of bytes, and all that fits none of these, are `Opaque`.
  Natural,
  /// A vector of scalars as a tensor of rank 1, which is a view: for weights.
  Tensor,
  /// Rules can forward it but not read it.
  Opaque,
  /// No argument: the format sees to it.
  Hidden,
};

/// Maps the tables of one layout to attributes and back. No field that is not hidden is lost on the way.
class Flattening {
public:
  /// Is asked about each field, with its dotted name.
  using Choose = llvm::function_ref<Exposure(llvm::StringRef name, const Field& field)>;

  explicit Flattening(const TableLayout& layout, Choose choose = nullptr);

  /// All are optional attributes. Scalars have their defaults.
  llvm::ArrayRef<Parameter> parameters() const { return parameters_; }

  /// Appends one attribute for each field that is set.
  void flatten(const Table& table, Model& model, llvm::SmallVectorImpl<Attribute>& attributes) const;

  /// Ignores attributes that are not its own. The table refers to the attributes' memory. Fails if a value
  /// does not fit its field.
  llvm::Expected<Table*> unflatten(llvm::ArrayRef<Attribute> attributes, Arena& arena) const;

private:
  enum class Form : uint8_t {
    Scalar,
    Scalars,
    Text,
    Texts,
    Tensor,
    /// The field alone in a FlatBuffer of its table.
    Encoded,
    /// Says that a nested table is there, when none of its fields does.
    Presence,
    /// One field of each table in a vector.
    Column,
  };

  /// Where a parameter is stored. All but the last of `path` are tables, or for a column a vector of them.
  struct Place {
    Form form;
    llvm::SmallVector<const Field*, 2> path;

    /// Up to the field that is no nested table.
    llvm::ArrayRef<const Field*> pathToField() const {
      return llvm::ArrayRef(path).drop_back(form == Form::Column ? 1 : 0);
    }
  };

  void addFields(const TableLayout& layout, const std::string& prefix, llvm::ArrayRef<const Field*> outer,
                 Choose choose);
  void add(llvm::StringRef name, Form form, llvm::ArrayRef<const Field*> path);
  static std::optional<Word> read(const Place& place, const Table& owner, Model& model);
  static llvm::Error write(const Place& place, Word word, Table& owner, Arena& arena);

  const TableLayout* layout_;
  std::vector<Parameter> parameters_;
  /// One for each parameter.
  std::vector<Place> places_;
  /// Holds the names of the enum members that are defaults.
  std::shared_ptr<Arena> defaults_ = std::make_shared<Arena>();
};

} // namespace rulec::flatbuffer
