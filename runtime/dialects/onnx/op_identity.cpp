#include "runtime/dialects/onnx/op_identity.h"

#include "runtime/dialects/onnx/dialect/catalog.h"

#include <llvm/ADT/Twine.h>

namespace rulec::onnx_format {

bool OpTable::addFunction(OpIdentity function) {
  const size_t known = names_.size();
  add(function, /*isFunction=*/true);
  return names_.size() > known;
}

Name OpTable::nameOf(OpIdentity op) {
  if (!op.domain.empty() || !op.overload.empty())
    return add(op, /*isFunction=*/false);
  Name& name = plainNames_[op.type];
  if (!name)
    name = add(op, /*isFunction=*/false);
  return name;
}

Name OpTable::add(OpIdentity op, bool isFunction) {
  op.domain = canonicalDomain(op.domain);
  Name& name = names_[{op.domain, op.type, op.overload}];
  if (name)
    return name;

  std::string spelling = op.domain.empty() ? op.type.str() : (op.domain + "." + op.type).str();
  if (!op.overload.empty())
    spelling += (":" + op.overload).str();
  name = Name(spelling);
  const bool looksStandard = isStandardOp(name);
  if (looksStandard && isFunction)
    hidden_.insert(name.id());
  // A dot or a colon inside a type can make two ops read alike.
  bool isTaken = looksStandard && (isFunction || op.type.contains('.'));
  while (isTaken || !identities_.try_emplace(name.id(), op).second) {
    name = Name(spelling += ':');
    isTaken = false;
  }
  return name;
}

OpIdentity OpTable::identityOf(Name name) const {
  if (const auto found = identities_.find(name.id()); found != identities_.end())
    return found->second;
  const llvm::StringRef spelling = name.str();
  const auto [qualified, overload] =
      spelling.contains("::") ? std::pair(spelling, llvm::StringRef()) : spelling.split(':');
  const auto [domain, type] = qualified.rsplit('.');
  return type.empty() ? OpIdentity{"", qualified, overload}
                      : OpIdentity{canonicalDomain(domain), type, overload};
}

} // namespace rulec::onnx_format
