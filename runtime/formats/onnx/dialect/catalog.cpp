#include "runtime/formats/onnx/dialect/catalog.h"

#include "runtime/formats/onnx/dialect/native_schema.h"
#include "runtime/formats/onnx/dialect/parameters.h"

#include <llvm/ADT/StringMap.h>

#include <mutex>

// ONNX's headers declare these classes too, but with inline code for every schema that is slow to compile.
namespace onnx {
#define RULEC_ONNX_OP(set, version, name)                                                                    \
  class ONNX_OPERATOR_SET_SCHEMA_CLASS_NAME(set, version, name);                                             \
  template <> OpSchema GetOpSchema<ONNX_OPERATOR_SET_SCHEMA_CLASS_NAME(set, version, name)>();
#include "onnx_op_list.inc"
#undef RULEC_ONNX_OP
} // namespace onnx

namespace rulec::onnx_format {
namespace {

/// Before this, broadcasting was asked for by an attribute.
constexpr int64_t oldestOpset = 7;

enum class OperatorSet : uint8_t { Onnx, OnnxML, OnnxPreview };

struct Definition {
  OperatorSet set;
  int version;
  llvm::StringLiteral type;
  onnx::OpSchema (*build)();
};

/// The versions of an op are adjacent, oldest first.
constexpr Definition definitions[] = {
#define RULEC_ONNX_OP(set, version, name)                                                                    \
  {OperatorSet::set, version, #name,                                                                         \
   onnx::GetOpSchema<onnx::ONNX_OPERATOR_SET_SCHEMA_CLASS_NAME(set, version, name)>},
#include "onnx_op_list.inc"
#undef RULEC_ONNX_OP
};

std::string domainOf(const Definition& definition) {
  if (definition.set == OperatorSet::Onnx)
    return onnx::ONNX_DOMAIN;
  if (definition.set == OperatorSet::OnnxML)
    return onnx::AI_ONNX_ML_DOMAIN;
  // The preview set spans several domains, and only the schema tells which.
  return definition.build().domain();
}

/// All versions of one op. They are built together, since each lists the parameters of the others.
class Op {
public:
  void add(const Definition& definition) {
    if (definition.set == OperatorSet::Onnx && definition.version <= oldestOpset)
      definitions_.clear();
    definitions_.push_back(&definition);
  }

  llvm::ArrayRef<const OpSchema*> versions(Name name) {
    std::call_once(isBuilt_, [&] { build(name); });
    return versions_;
  }

  const OpSchema* at(Name name, const Opsets& opsets) {
    for (const OpSchema* schema : llvm::reverse(versions(name))) {
      const std::optional<int64_t> opset = opsets.versionOf(schema->domain);
      if (!opset || !supportedOpsets(schema->domain)->contains(*opset))
        return nullptr;
      if (schema->sinceOpset == newestVersionUpTo(*opset))
        return schema;
    }
    return nullptr;
  }

private:
  int64_t newestVersionUpTo(int64_t opset) const {
    for (const Definition* definition : llvm::reverse(definitions_))
      if (definition->version <= opset)
        return definition->version;
    return 0;
  }

  void build(Name name) {
    // Nothing may move once a schema points at it.
    natives_.reserve(definitions_.size());
    for (const Definition* definition : definitions_) {
      const onnx::OpSchema native = definition->build();
      if (native.deprecated())
        continue;
      OpSchema& schema = schemas_.emplace_back(convertSchema(native, name, arena_));
      schema.native = &natives_.emplace_back(native.GetTypeAndShapeInferenceFunction(), shapeFixesOf(schema));
    }
    completeSchemas(schemas_, arena_);
    for (const OpSchema& schema : schemas_)
      versions_.push_back(&schema);
  }

  llvm::SmallVector<const Definition*, 8> definitions_;
  std::once_flag isBuilt_;
  Arena arena_;
  std::vector<NativeSchema> natives_;
  std::vector<OpSchema> schemas_;
  std::vector<const OpSchema*> versions_;
};

using Ops = llvm::StringMap<Op>;

Ops listOps(bool inDefaultDomain) {
  Ops ops;
  for (const Definition& definition : definitions) {
    if ((definition.set == OperatorSet::Onnx) != inDefaultDomain)
      continue;
    const std::string prefix = inDefaultDomain ? "" : domainOf(definition) + ".";
    ops[prefix + definition.type.str()].add(definition);
  }
  return ops;
}

Ops& defaultDomainOps() {
  static Ops ops = listOps(true);
  return ops;
}

/// Apart, because listing them builds the preview schemas, which few models need.
Ops& otherOps() {
  static Ops ops = listOps(false);
  return ops;
}

Op* findOp(Name name) {
  const llvm::StringRef spelling = name.str();
  Ops& ops = spelling.starts_with("ai.onnx.") ? otherOps() : defaultDomainOps();
  const auto found = ops.find(spelling);
  return found == ops.end() ? nullptr : &found->second;
}

} // namespace

std::optional<OpsetRange> supportedOpsets(Name domain) {
  const auto& ranges = onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map();
  const auto found = ranges.find(domain.str().str());
  if (found == ranges.end())
    return std::nullopt;
  return OpsetRange{domain ? found->second.first : oldestOpset, found->second.second};
}

std::vector<llvm::StringRef> standardOpNames() {
  std::vector<llvm::StringRef> names;
  llvm::append_range(names, defaultDomainOps().keys());
  llvm::append_range(names, otherOps().keys());
  llvm::sort(names);
  return names;
}

bool isStandardOp(Name op) { return findOp(op) != nullptr; }

llvm::ArrayRef<const OpSchema*> standardVersionsOf(Name op) {
  Op* found = findOp(op);
  return found ? found->versions(op) : llvm::ArrayRef<const OpSchema*>();
}

const OpSchema* standardSchemaAt(Name op, const Opsets& opsets) {
  Op* found = findOp(op);
  return found ? found->at(op, opsets) : nullptr;
}

} // namespace rulec::onnx_format
