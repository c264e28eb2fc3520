#include "compiler/check/primitive.h"

#include "compiler/check/primitive_binding.h"

#include <llvm/ADT/STLExtras.h>

namespace rulec::check {
namespace {

struct Form {
  Notation notation;
  llvm::StringRef spelling;
};

/// By instruction.
constexpr Form forms[] = {
#define INSTRUCTION(id, notation, spelling) {Notation::notation, spelling},
#include "runtime/engine/builtins/primitives.def"
};

/// An overload or, if it is empty, the start of the next instruction.
struct Row {
  const char* name = nullptr;
  Primitive::Cost cost{};
  const char* parameterNames = nullptr;
  const char* cppName = nullptr;
  Primitive (*describe)() = nullptr;
};

using namespace builtins;
using namespace bytecode::variables;

constexpr Row rows[] = {
#define INSTRUCTION(...) {},
#define OVERLOAD(id, cost, parameterNames, ...)                                                              \
  {#id, Primitive::Cost::cost, parameterNames, #__VA_ARGS__,                                                 \
   binding::describe<decltype(+builtins::__VA_ARGS__)>},
#include "runtime/engine/builtins/primitives.def"
};

struct PrimitiveTable {
  PrimitiveTable() {
    for (const Row& row : rows) {
      if (!row.describe) {
        starts.push_back(primitives.size());
        continue;
      }
      Primitive& primitive = primitives.emplace_back(row.describe());
      primitive.instruction = static_cast<Instruction>(starts.size() - 1);
      primitive.overload = static_cast<Overload>(primitives.size() - 1);
      primitive.cost = row.cost;
      primitive.name = row.name;
      primitive.parameterNames = row.parameterNames;
      primitive.cppName = primitive.isGeneric() ? llvm::StringRef(row.cppName).split('<').first : row.cppName;
    }
    starts.push_back(primitives.size());
  }

  /// By overload.
  std::vector<Primitive> primitives;
  /// By instruction, and one more: where its overloads begin.
  std::vector<size_t> starts;
};

const PrimitiveTable& table() {
  static const PrimitiveTable only;
  return only;
}

} // namespace

bool Primitive::isGeneric() const {
  return result.mentions(Type::Variable) ||
         llvm::any_of(parameters, [](const Type& parameter) { return parameter.mentions(Type::Variable); });
}

bool Primitive::needsResultType() const {
  return result.is(Type::Variable) && llvm::none_of(parameters, [&](const Type& parameter) {
           return parameter == result || llvm::is_contained(parameter.parts(), result);
         });
}

const Primitive& primitiveFor(Overload overload) { return table().primitives[static_cast<size_t>(overload)]; }

llvm::ArrayRef<Primitive> overloadsOf(Instruction instruction) {
  const auto& [primitives, starts] = table();
  const auto index = static_cast<size_t>(instruction);
  return llvm::ArrayRef(primitives).take_front(starts[index + 1]).drop_front(starts[index]);
}

bool isComparison(Instruction instruction) {
  using enum Instruction;
  return llvm::is_contained({Equal, EqualLists, NotEqual, SameTensor, IsClose, Less, LessEqual}, instruction);
}

Notation notationOf(Instruction instruction) { return forms[static_cast<size_t>(instruction)].notation; }

llvm::StringRef spellingOf(Instruction instruction) {
  return forms[static_cast<size_t>(instruction)].spelling;
}

std::optional<Instruction> findInstruction(Notation notation, llvm::StringRef spelling) {
  for (const Form& form : forms)
    if (form.notation == notation && form.spelling == spelling)
      return static_cast<Instruction>(&form - forms);
  return std::nullopt;
}

std::vector<llvm::StringRef> spellingsOf(Notation notation) {
  std::vector<llvm::StringRef> spellings;
  for (const Form& form : forms)
    if (form.notation == notation)
      spellings.push_back(form.spelling);
  return spellings;
}

} // namespace rulec::check
