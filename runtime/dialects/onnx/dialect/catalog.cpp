#include "runtime/dialects/onnx/dialect/catalog.h"

#include "runtime/dialects/onnx/dialect/native_schema.h"
#include "runtime/dialects/onnx/dialect/parameters.h"
#include "runtime/ir/archive.h"

#include <llvm/ADT/StringMap.h>

#include <array>
#include <mutex>

// ONNX's headers declare these classes too, but with inline code for every schema that is slow to compile.
namespace onnx {
#define RULEC_ONNX_SCHEMA(set, version, type, ...)                                                           \
  class ONNX_OPERATOR_SET_SCHEMA_CLASS_NAME(set, version, type);                                             \
  template <> OpSchema GetOpSchema<ONNX_OPERATOR_SET_SCHEMA_CLASS_NAME(set, version, type)>();
#include "onnx_schemas.inc"
#undef RULEC_ONNX_SCHEMA
} // namespace onnx

namespace rulec::onnx_format {
namespace {

struct Definition {
  llvm::StringLiteral name;
  llvm::StringLiteral domain;
  int version;
  bool isFunction;
  /// The schema as ONNX states it. Empty if this version only says that the op is deprecated.
  llvm::StringLiteral image;
  onnx::OpSchema (*build)();
};

/// The versions of an op are adjacent, oldest first.
constexpr Definition definitions[] = {
#define RULEC_ONNX_SCHEMA(set, version, type, name, domain, isFunction, image)                               \
  {name,                                                                                                     \
   domain,                                                                                                   \
   version,                                                                                                  \
   isFunction,                                                                                               \
   llvm::StringLiteral::withInnerNUL(image),                                                                 \
   onnx::GetOpSchema<onnx::ONNX_OPERATOR_SET_SCHEMA_CLASS_NAME(set, version, type)>},
#include "onnx_schemas.inc"
#undef RULEC_ONNX_SCHEMA
};

/// One version of an op.
class Version {
public:
  /// Null if it is deprecated.
  const OpSchema* schema(const Definition& definition) {
    if (definition.image.empty())
      return nullptr;
    std::call_once(isLoaded_, [&] { load(definition); });
    return &loaded_->schema;
  }

private:
  struct Loaded {
    std::shared_ptr<Arena> arena;
    NativeSchema native;
    OpSchema schema;
  };

  void load(const Definition& definition) {
    loaded_ = std::make_unique<Loaded>();
    auto& [arena, native, schema] = *loaded_;
    ArchiveReader(definition.image)(schema, arena);
    native.record = &opRecordOf(schema.name);
    native.build = definition.build;
    native.isFunction = definition.isFunction;
    schema.native = &native;
    completeSchema(schema, *native.record, *arena);
  }

  std::once_flag isLoaded_;
  std::unique_ptr<Loaded> loaded_;
};

class Op {
public:
  Op(llvm::ArrayRef<Definition> all, Version* versions)
      : domain_(all.front().domain), definitions_(all), versions_(versions) {
    while (!domain_ && definitions_.size() > 1 && definitions_[1].version <= oldestOpset)
      definitions_ = definitions_.drop_front();
  }

  llvm::ArrayRef<const OpSchema*> schemas() {
    std::call_once(areListed_, [&] {
      for (size_t index = 0; index < definitions_.size(); ++index)
        if (const OpSchema* schema = schemaOf(index))
          schemas_.push_back(schema);
    });
    return schemas_;
  }

  const OpSchema* schemaAt(const Opsets& opsets) {
    const std::optional<int64_t> opset = opsets.versionOf(domain_);
    if (!opset || !supportedOpsets(domain_)->contains(*opset))
      return nullptr;
    for (size_t index = definitions_.size(); index-- > 0;)
      if (definitions_[index].version <= *opset)
        return schemaOf(index);
    return nullptr;
  }

private:
  const OpSchema* schemaOf(size_t index) { return versions_[index].schema(definitions_[index]); }

  Name domain_;
  llvm::ArrayRef<Definition> definitions_;
  /// One for each definition.
  Version* versions_;
  std::once_flag areListed_;
  std::vector<const OpSchema*> schemas_;
};

struct Catalog {
  Catalog() {
    for (llvm::ArrayRef<Definition> rest = definitions; !rest.empty();) {
      const llvm::StringRef name = rest.front().name;
      const auto ofOp = rest.take_while([&](const Definition& each) { return each.name == name; });
      ops.try_emplace(name, ofOp, &versions[ofOp.begin() - definitions]);
      rest = rest.drop_front(ofOp.size());
    }
  }

  std::array<Version, std::size(definitions)> versions;
  llvm::StringMap<Op, llvm::BumpPtrAllocator> ops{std::size(definitions) / 2};
};

Catalog& catalog() {
  static Catalog instance;
  return instance;
}

Op* findOp(Name name) {
  const auto found = catalog().ops.find(name.str());
  return found == catalog().ops.end() ? nullptr : &found->second;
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
  for (const auto& op : catalog().ops)
    names.push_back(op.getKey());
  llvm::sort(names);
  return names;
}

bool isStandardOp(Name op) { return findOp(op) != nullptr; }

llvm::ArrayRef<const OpSchema*> standardVersionsOf(Name op) {
  Op* found = findOp(op);
  return found ? found->schemas() : llvm::ArrayRef<const OpSchema*>();
}

const OpSchema* standardSchemaAt(Name op, const Opsets& opsets) {
  Op* found = findOp(op);
  return found ? found->schemaAt(opsets) : nullptr;
}

} // namespace rulec::onnx_format
