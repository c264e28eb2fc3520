#include "runtime/dialects/onnx/dialect/catalog.h"

#include "runtime/dialects/onnx/dialect/native_schema.h"
#include "runtime/dialects/onnx/dialect/parameters.h"

#include <llvm/ADT/StringMap.h>

#include <list>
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

/// One version of an op.
class Version {
public:
  explicit Version(const Definition& definition) : definition_(definition) {}

  int64_t sinceOpset() const { return definition_.version; }

  /// Null if the version only says that the op is deprecated.
  const OpSchema* schema(Name name) {
    std::call_once(isBuilt_, [&] { build(name); });
    return built_ ? &built_->schema : nullptr;
  }

private:
  struct Built {
    Arena arena;
    NativeSchema native;
    OpSchema schema;
  };

  void build(Name name) {
    const onnx::OpSchema native = definition_.build();
    if (native.deprecated())
      return;
    built_ = std::make_unique<Built>();
    OpSchema& schema = built_->schema = convertSchema(native, name, built_->arena);
    const OpRecord& record = opRecordOf(name);
    completeSchema(schema, record, built_->arena);
    const bool isFunction = native.HasFunction() || native.HasContextDependentFunction();
    built_->native = {&record, native.GetTypeAndShapeInferenceFunction(),
                      isFunction ? definition_.build : nullptr};
    schema.native = &built_->native;
  }

  const Definition& definition_;
  std::once_flag isBuilt_;
  std::unique_ptr<Built> built_;
};

class Op {
public:
  void add(const Definition& definition, Name domain) {
    domain_ = domain;
    if (!domain && definition.version <= oldestOpset)
      versions_.clear();
    versions_.emplace_back(definition);
  }

  llvm::ArrayRef<const OpSchema*> schemas(Name name) {
    std::call_once(areListed_, [&] {
      for (Version& version : versions_)
        if (const OpSchema* schema = version.schema(name))
          schemas_.push_back(schema);
    });
    return schemas_;
  }

  const OpSchema* schemaAt(Name name, const Opsets& opsets) {
    const std::optional<int64_t> opset = opsets.versionOf(domain_);
    if (!opset || !supportedOpsets(domain_)->contains(*opset))
      return nullptr;
    for (Version& version : llvm::reverse(versions_))
      if (version.sinceOpset() <= *opset)
        return version.schema(name);
    return nullptr;
  }

private:
  Name domain_;
  std::list<Version> versions_;
  std::once_flag areListed_;
  std::vector<const OpSchema*> schemas_;
};

using Ops = llvm::StringMap<Op>;

Ops listOps(bool inDefaultDomain) {
  Ops ops;
  for (const Definition& definition : definitions) {
    if ((definition.set == OperatorSet::Onnx) != inDefaultDomain)
      continue;
    const std::string domain = domainOf(definition);
    ops[domain + (domain.empty() ? "" : ".") + definition.type.str()].add(definition, Name(domain));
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
  return found ? found->schemas(op) : llvm::ArrayRef<const OpSchema*>();
}

const OpSchema* standardSchemaAt(Name op, const Opsets& opsets) {
  Op* found = findOp(op);
  return found ? found->schemaAt(op, opsets) : nullptr;
}

} // namespace rulec::onnx_format
