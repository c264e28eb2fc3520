// The layout of images: of bodies, and of whole modules.
#include "runtime/engine/interpreter/image.h"

#include "runtime/engine/interpreter/module.h"
#include "runtime/ir/archive.h"
#include "runtime/ir/dialect.h"

namespace rulec {

/// The rest is set by `addBodies`.
void transfer(auto& archive, MaybeConst<OpBody> auto& body) {
  auto& [op, givesOnlyTypes, text, documentation, place, schema, code] = body;
  archive(op, givesOnlyTypes, text, documentation, place);
}

RULEC_TRANSFER_FIELDS(Trigger, op, depths)
RULEC_TRANSFER_FIELDS(RuleInfo, name, documentation, file, line, column, pass, priority, opCount,
                      changesRounding, changesInterface, triggers, questions, hostFunctions)
RULEC_TRANSFER_FIELDS(PassInfo, name, isOptional, after, before, with)
RULEC_TRANSFER_FIELDS(OptionInfo, name, documentation, place, type, kind, isList, members, defaultValue)

} // namespace rulec

namespace rulec::bytecode {

void transfer(auto& archive, MaybeConst<Constant> auto& constant) {
  auto& [word, kind] = constant;
  archive(kind);
  switch (kind) {
  case Constant::Plain:
    return archive(word);
  case Constant::Name:
    return archive.template wordOf<Name>(word);
  case Constant::Text:
    return archive.template wordOf<Text>(word);
  case Constant::EmptyList:
    return archive.template wordOf<List<Word>>(word);
  }
}

RULEC_TRANSFER_FIELDS(ConstantList, list, elements)
RULEC_TRANSFER_FIELDS(Case, number, value, target)
RULEC_TRANSFER_FIELDS(Entry, address, link)
RULEC_TRANSFER_FIELDS(Program, code, cases, registers, lists, arena, trees, rules, nodeFunctions)

RULEC_TRANSFER_FIELDS(TypeProgram, op, result, program)
RULEC_TRANSFER_FIELDS(Bodies, items, program)
RULEC_TRANSFER_FIELDS(Module, dialect, rules, passes, options, declaredOps, declaredProperties, program,
                      typePrograms, bodies)

std::string saveImage(const Bodies& bodies) { return toBytes(bodies); }

Bodies loadImage(llvm::StringRef image) { return ArchiveReader(image).take<Bodies>(); }

std::string saveModule(const Module& module) { return toBytes(module); }

Module loadModule(llvm::StringRef image, const Dialect& dialect) {
  return ArchiveReader(image, dialect.enumerations()).take<Module>();
}

} // namespace rulec::bytecode
