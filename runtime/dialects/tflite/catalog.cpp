#include "runtime/dialects/tflite/catalog.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec::tflite_format {
namespace {

constexpr llvm::StringLiteral tfliteLayout =
#include "runtime/dialects/tflite/tflite_layout.inc"
    ;
constexpr llvm::StringLiteral circleLayout =
#include "runtime/dialects/tflite/circle_layout.inc"
    ;
constexpr llvm::StringLiteral signatures =
#include "runtime/dialects/tflite/signatures.inc"
    ;

constexpr std::pair<llvm::StringLiteral, DType> dtypes[] = {
    {"FLOAT32", DType::F32},
    {"FLOAT16", DType::F16},
    {"FLOAT64", DType::F64},
    {"BFLOAT16", DType::BF16},
    {"INT2", DType::I2},
    {"INT4", DType::I4},
    {"INT8", DType::I8},
    {"INT16", DType::I16},
    {"INT32", DType::I32},
    {"INT64", DType::I64},
    {"UINT4", DType::U4},
    {"UINT8", DType::U8},
    {"UINT16", DType::U16},
    {"UINT32", DType::U32},
    {"UINT64", DType::U64},
    {"BOOL", DType::Bool},
    {"STRING", DType::String},
    {"COMPLEX64", DType::C64},
    {"COMPLEX128", DType::C128},
    {"FLOAT8_E4M3FN", DType::F8E4M3FN},
    {"FLOAT8_E5M2", DType::F8E5M2},
};

Parameter parseOperand(llvm::StringRef word) {
  Parameter operand;
  if (word.consume_back("?"))
    operand.presence = Presence::Optional;
  else if (word.consume_back("*"))
    operand.presence = Presence::Variadic;
  const auto [name, type] = word.split(':');
  operand.name = Name(name);
  if (type == "T")
    operand.dtypeGroup = 1;
  else if (!type.empty())
    operand.dtypes = {DType::I32};
  if (type.starts_with("int"))
    operand.kind = type == "int" ? ArgumentKind::Int : ArgumentKind::Ints;
  return operand;
}

void addResult(OpSchema& schema, llvm::StringRef word) {
  const Parameter parsed = parseOperand(word);
  ResultSchema& result = schema.results.emplace_back();
  result.name = parsed.name;
  result.presence = parsed.presence;
  result.dtypeGroup = parsed.dtypeGroup;
}

Parameter opaqueAttribute(llvm::StringRef name) {
  Parameter attribute;
  attribute.name = Name(name);
  attribute.storage = Storage::Attribute;
  attribute.kind = ArgumentKind::Opaque;
  attribute.presence = Presence::Optional;
  return attribute;
}

} // namespace

const Catalog& Catalog::of(Flavor flavor) {
  if (flavor == Flavor::TFLite) {
    static const Catalog tflite(flavor, tfliteLayout);
    return tflite;
  }
  static const Catalog circle(flavor, circleLayout);
  return circle;
}

Catalog::Catalog(Flavor flavor, llvm::StringRef description) : flavor_(flavor), layout_(description) {
  llvm::StringMap<llvm::StringRef> listed;
  for (const llvm::StringRef entry : llvm::split(signatures, ';')) {
    const auto [names, signature] = entry.split('(');
    llvm::SmallVector<llvm::StringRef> opNames;
    llvm::SplitString(names, opNames);
    for (const llvm::StringRef opName : opNames)
      listed[opName] = signature;
  }
  const flatbuffer::Choices& codes = *layout_.choices("BuiltinOperator");
  for (const auto [opName, code] : llvm::zip_equal(codes.names.members, codes.numbers))
    if (opName != "CUSTOM" && !opName.starts_with("PLACEHOLDER"))
      addOp(opName, code, listed.contains(opName) ? listed.lookup(opName) : "inputs* ) outputs*");
}

void Catalog::addOp(llvm::StringRef opName, int64_t code, llvm::StringRef signature) {
  BuiltinOp& op = ops_.emplace_back();
  OpSchema& schema = op.schema;
  op.code = code;
  schema.name = Name(opName);
  schema.native = &op;
  schemasByName_[schema.name.id()] = &schema;
  opsByCode_[code] = &op;

  llvm::SmallVector<llvm::StringRef> operands;
  llvm::SplitString(signature.split(')').first, operands);
  for (const llvm::StringRef word : operands)
    schema.parameters.emplace_back(parseOperand(word)).position = schema.operandCount++;

  std::string optionsName = opName.str() + "Options";
  llvm::erase(optionsName, '_');
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(signature.split(')').second, words);
  for (const llvm::StringRef word : words) {
    if (word.starts_with("="))
      optionsName = word.drop_front();
    else if (!word.starts_with("+"))
      addResult(schema, word);
  }
  if (schema.results.empty())
    addResult(schema, "output");
  schema.isCommutative = llvm::is_contained(words, "+commutative");
  schema.hasSideEffects = llvm::is_contained(words, "+effects");
  schema.isDeterministic = !schema.hasSideEffects;
  op.listsAllOperands = llvm::is_contained(words, "+padded");
  if (llvm::is_contained(words, "+intermediates"))
    schema.parameters.push_back(opaqueAttribute("intermediates"));
  addOptions(op, optionsName);
}

void Catalog::addOptions(BuiltinOp& op, llvm::StringRef tableName) {
  for (const flatbuffer::Field& field : table("Operator").fields) {
    if (!field.members)
      continue;
    for (const flatbuffer::TableLayout* member : field.members->tables) {
      if (member->name.equals_insensitive(tableName)) {
        op.optionsField = &field;
        op.optionsTable = member;
      }
    }
  }
  if (!op.optionsTable)
    return;
  for (const Parameter& option : op.options.emplace(*op.optionsTable).parameters()) {
    op.schema.parameters.push_back(option);
    if (option.enumeration && !llvm::is_contained(enumerations_, option.enumeration))
      enumerations_.push_back(option.enumeration);
  }
}

llvm::ArrayRef<const OpSchema*> Catalog::versionsOf(Name op) const {
  const auto found = schemasByName_.find(op.id());
  return found == schemasByName_.end() ? llvm::ArrayRef<const OpSchema*>() : llvm::ArrayRef(found->second);
}

const BuiltinOp* Catalog::find(Name op) const {
  const OpSchema* schema = schemasByName_.lookup(op.id());
  return schema ? static_cast<const BuiltinOp*>(schema->native) : nullptr;
}

const BuiltinOp* Catalog::find(int64_t code) const { return opsByCode_.lookup(code); }

/// Old files have only the narrow field, which new ones fill with 127 where the code is too large for it.
int64_t Catalog::codeIn(const Table& operatorCode) const {
  const int64_t narrow = operatorCode.integer("deprecated_builtin_code");
  const int64_t wide = operatorCode.integer("builtin_code");
  if (flavor_ == Flavor::TFLite)
    return std::max(narrow, wide);
  return narrow == INT8_MAX ? wide : narrow;
}

Type Catalog::typeOf(int64_t tensorType) const {
  const llvm::StringRef typeName = layout_.choices("TensorType")->nameOf(tensorType);
  for (const auto& [spelling, dtype] : dtypes)
    if (spelling == typeName)
      return Type::unranked(dtype);
  return Type::described(Name(typeName.empty() ? std::to_string(tensorType) : typeName.str()));
}

std::optional<int64_t> Catalog::tensorTypeOf(const Type& type) const {
  llvm::StringRef typeName = type.opaque.str();
  for (const auto& [spelling, dtype] : dtypes)
    if (dtype == type.dtype)
      typeName = spelling;
  return layout_.choices("TensorType")->numberOf(typeName);
}

} // namespace rulec::tflite_format
