#include "runtime/engine/builtins/generated.h"

namespace rulec {

NameTable::NameTable(std::initializer_list<std::string_view> spellings) {
  for (const std::string_view spelling : spellings) {
    const Name name(spelling);
    indices_.resize(std::max<size_t>(indices_.size(), name.id() + 1), absent);
    indices_[name.id()] = names_.size();
    names_.push_back(name);
  }
}

Text ConstantPool::text(std::string_view bytes) { return Text::copy(arena_, bytes); }

void RuleSetDescription::addPass(std::string_view name, bool isOptional, Names after, Names before,
                                 Names with) {
  auto strings = [](Names names) { return std::vector<std::string>(names.begin(), names.end()); };
  passes.push_back({std::string(name), isOptional, strings(after), strings(before), strings(with)});
}

void RuleSetDescription::addOption(const OptionRow& row, Names members, Setting defaultValue) {
  OptionInfo& option = options.emplace_back();
  option.name = row.name;
  option.documentation = row.documentation;
  option.place = row.place;
  option.type = row.type;
  option.kind = row.kind;
  option.isList = row.isList;
  option.members = std::vector<std::string>(members.begin(), members.end());
  option.defaultValue = std::move(defaultValue);
}

void RuleSetDescription::addRules(llvm::ArrayRef<RuleRow> rows) {
  rules.reserve(rows.size());
  for (const RuleRow& row : rows) {
    RuleInfo& rule = rules.emplace_back();
    rule.name = row.name;
    rule.documentation = row.documentation;
    rule.file = row.file;
    rule.line = row.line;
    rule.column = row.column;
    rule.pass = row.pass;
    rule.priority = row.priority;
    rule.opCount = row.opCount;
    rule.changesRounding = row.changesRounding;
    rule.changesInterface = row.changesInterface;
    rule.questions = row.questions;
    for (const TriggerRow& trigger : row.triggers)
      rule.triggers.push_back({Name(trigger.op), trigger.depths});
    for (const std::string_view signature : row.hostFunctions)
      rule.hostFunctions.emplace_back(signature);
  }
}

void RuleSetDescription::addProperty(std::string_view name, ArgumentKind kind, const Enumeration* enumeration,
                                     std::optional<Word> fallback) {
  Parameter& property = declaredProperties.emplace_back();
  property.name = Name(name);
  property.storage = Storage::Attribute;
  property.kind = kind;
  property.enumeration = enumeration;
  property.fixedDefault = fallback;
}

void RuleSetDescription::addOp(std::string_view name, std::string_view domain,
                               std::string_view documentation) {
  OpSchema& schema = declaredOps.emplace_back();
  schema.name = Name(name);
  schema.domain = Name(domain);
  schema.documentation = documentation;
  schema.isDeclared = true;
}

void RuleSetDescription::setTraits(bool isCommutative, bool isDeterministic, bool hasSideEffects) {
  OpSchema& schema = declaredOps.back();
  schema.isCommutative = isCommutative;
  schema.isDeterministic = isDeterministic;
  schema.hasSideEffects = hasSideEffects;
}

void RuleSetDescription::addOperand(std::string_view name, Presence presence, uint8_t dtypeGroup) {
  OpSchema& schema = declaredOps.back();
  Parameter& operand = schema.parameters.emplace_back();
  operand.name = Name(name);
  operand.presence = presence;
  operand.dtypeGroup = dtypeGroup;
  operand.position = schema.operandCount++;
}

void RuleSetDescription::addAttribute(std::string_view name, Presence presence, ArgumentKind kind,
                                      const Enumeration* enumeration, std::optional<Word> fallback) {
  Parameter& attribute = declaredOps.back().parameters.emplace_back();
  attribute.name = Name(name);
  attribute.storage = Storage::Attribute;
  attribute.presence = presence;
  attribute.kind = kind;
  attribute.enumeration = enumeration;
  attribute.fixedDefault = fallback;
}

void RuleSetDescription::addResult(Presence presence, std::optional<uint32_t> dtypeOfOperand,
                                   std::optional<uint32_t> shapeOfOperand, DType fixedDType) {
  OpSchema& schema = declaredOps.back();
  ResultSchema& result = schema.results.emplace_back();
  result.presence = presence;
  result.dtypeOfOperand = dtypeOfOperand;
  result.shapeOfOperand = shapeOfOperand;
  result.fixedDType = fixedDType;
  result.dtypeGroup = dtypeOfOperand ? schema.parameters[*dtypeOfOperand].dtypeGroup : 0;
}

void RuleSetDescription::setTypeFunction(size_t op, size_t result, Names hostFunctions, TypeCode code) {
  ResultSchema& schema = declaredOps[op].results[result];
  schema.computeTypes = asTypeFunction(std::move(code));
  for (const std::string_view signature : hostFunctions)
    schema.hostFunctions.emplace_back(signature);
}

} // namespace rulec
