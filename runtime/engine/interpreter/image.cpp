// The layout of images: of bodies, and of whole modules.
#include "runtime/engine/interpreter/image.h"

#include "runtime/engine/interpreter/module.h"
#include "runtime/engine/interpreter/thunks.h"
#include "runtime/ir/archive.h"
#include "runtime/ir/dialect.h"

#include <algorithm>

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

void transfer(auto& archive, MaybeConst<Instruction> auto& instruction) {
  auto& [opcode, a, b, c, target, thunk] = instruction;
  archive(opcode, a, b, c, target);
}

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

RULEC_TRANSFER_FIELDS(Case, value, target)
RULEC_TRANSFER_FIELDS(Entry, address, root)

/// Mends what differs from one process to the next.
static void relocate(Program& program) {
  for (Instruction& step : program.code) {
    if (step.opcode == Opcode::Call)
      step.thunk = thunkOf(step.c);
    // Names have other ids in this process.
    else if (step.opcode == Opcode::Switch)
      std::ranges::sort(llvm::MutableArrayRef(program.cases).slice(step.b, step.c), {}, &Case::key);
  }
}

template <MaybeConst<Program> P> void transfer(auto& archive, P& program) {
  auto& [code, operands, cases, registers, arena, trees, rules, nodeFunctions] = program;
  archive(code, operands, cases, registers, arena, trees, rules, nodeFunctions);
  if constexpr (!std::is_const_v<P>)
    relocate(program);
}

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
