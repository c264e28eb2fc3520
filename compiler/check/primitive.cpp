#include "compiler/check/primitive.h"

#include "compiler/check/primitive_binding.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace rulec::check {
namespace {

struct Row {
  const char* name;
  Primitive::Cost cost;
  const char* parameterNames;
  const char* cppName;
  Primitive (*describe)();
};

using namespace builtins;
using T = binding::Any<0>;
using U = binding::Any<1>;
using V = binding::Any<2>;
using W = binding::Any<3>;

constexpr Row rows[] = {
#define PRIMITIVE(name, cost, parameterNames, ...)                                                           \
  {name, Primitive::Cost::cost, parameterNames, #__VA_ARGS__, binding::describe<builtins::__VA_ARGS__>},
#include "compiler/check/primitives.def"
#undef PRIMITIVE
};

const llvm::StringMap<std::vector<Primitive>>& table() {
  static const auto byName = [] {
    llvm::StringMap<std::vector<Primitive>> overloads;
    for (const Row& row : rows) {
      Primitive& primitive = overloads[row.name].emplace_back(row.describe());
      primitive.name = row.name;
      primitive.cost = row.cost;
      primitive.parameterNames = row.parameterNames;
      primitive.cppName = primitive.isGeneric() ? llvm::StringRef(row.cppName).split('<').first : row.cppName;
    }
    return overloads;
  }();
  return byName;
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

llvm::ArrayRef<Primitive> primitivesNamed(llvm::StringRef name) {
  const auto found = table().find(name);
  return found == table().end() ? llvm::ArrayRef<Primitive>() : llvm::ArrayRef(found->second);
}

std::vector<llvm::StringRef> primitiveNames(llvm::StringRef prefix) {
  std::vector<llvm::StringRef> names;
  for (const Row& row : rows)
    if (llvm::StringRef name = row.name; name.consume_front(prefix) && llvm::isAlpha(name.front()))
      if (!llvm::is_contained(names, name))
        names.push_back(name);
  return names;
}

} // namespace rulec::check
