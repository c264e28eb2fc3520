#include "runtime/ir/input_sizes.h"

#include "runtime/support/error.h"
#include "runtime/support/misspelling.h"

#include <fmt/ranges.h>
#include <llvm/ADT/SetVector.h>

namespace rulec::prepare {
namespace {

/// The end of a message about a name that is not among `known`.
std::string suggest(llvm::StringRef typed, llvm::ArrayRef<llvm::StringRef> known) {
  constexpr size_t maxListed = 8;
  if (known.empty())
    return "";
  if (std::string hint = didYouMean(typed, known); !hint.empty())
    return hint;
  return fmt::format("; the model has '{}'{}", fmt::join(known.take_front(maxListed), "', '"),
                     known.size() > maxListed ? " and more" : "");
}

llvm::Error checkDimExists(const Model& model, llvm::StringRef name) {
  llvm::SetVector<llvm::StringRef> known;
  for (const Value* input : model.mainGraph().inputs())
    for (const Dim dim : input->type.shape)
      if (const std::optional<llvm::StringRef> symbol = model.dims().symbolName(dim))
        known.insert(*symbol);
  if (known.contains(name))
    return llvm::Error::success();
  return failure("no input has a dim called '{}'{}", name,
                 known.empty() ? "; no dim has a name, so give an input's whole shape"
                               : suggest(name, known.getArrayRef()));
}

llvm::Error bindSymbol(ResolvedSizes& resolved, llvm::StringRef name, int64_t extent) {
  if (extent < 0)
    return failure("the dim '{}' cannot be {}", name, extent);
  const int64_t bound = resolved.dims.try_emplace(name, extent).first->second;
  return bound == extent ? llvm::Error::success()
                         : failure("the dim '{}' cannot be both {} and {}", name, bound, extent);
}

llvm::Error misfit(const Value& input, const Type& type, llvm::StringRef reason) {
  return failure("the input '{}' is {}, so {}", input.name,
                 toString(type, input.producer()->graph()->model().dims()), reason);
}

/// By the name of a dim: the extents that whole shapes give to axes which merely share that name.
using Namesakes = llvm::StringMap<llvm::SmallVector<int64_t>>;

llvm::Error giveShape(ResolvedSizes& resolved, Namesakes& namesakes, const Model& model, size_t position,
                      llvm::ArrayRef<int64_t> extents) {
  const Value& input = *model.mainGraph().inputs()[position];
  DimTable& table = model.dims();
  Type& type = resolved.inputTypes[position];
  if (llvm::Error error = checkRank(input, type, extents.size()))
    return error;

  llvm::SmallVector<Dim> shape;
  for (const auto [axis, extent] : llvm::enumerate(extents)) {
    const Dim declared = type.hasRank ? type.shape[axis] : table.anonymousSymbol();
    shape.push_back(extent == Sizes::open ? declared : Dim::number(extent));
    if (extent == Sizes::open)
      continue;
    // Constants anywhere in the graph may rely on a size that is declared as a number.
    if (extent < 0 || (declared.isNumber() && declared.value() != extent))
      return misfit(input, type, fmt::format("its axis {} cannot have the size {}", axis, extent));
    const std::optional<llvm::StringRef> symbol = table.symbolName(declared);
    if (symbol && table.isAnonymous(declared) && !resolved.dims.contains(*symbol))
      namesakes[*symbol].push_back(extent);
    else if (llvm::Error error = symbol ? bindSymbol(resolved, *symbol, extent) : llvm::Error::success())
      return error;
  }
  type = Type::ranked(type.dtype, shape, table);
  return llvm::Error::success();
}

} // namespace

llvm::Error checkRank(const Value& input, const Type& type, size_t rank) {
  if (type.dtype == DType::Opaque)
    return misfit(input, type, "it has no shape");
  if (type.hasRank && type.shape.size() != rank)
    return misfit(input, type, fmt::format("its rank cannot be {}", rank));
  return llvm::Error::success();
}

Type ResolvedSizes::substitute(const Type& type, DimTable& table) const {
  if (!type.hasRank)
    return type;
  llvm::SmallVector<Dim> shape;
  for (const Dim dim : type.shape) {
    const std::optional<llvm::StringRef> symbol = table.symbolName(dim);
    shape.push_back(symbol && dims.contains(*symbol) ? Dim::number(dims.lookup(*symbol)) : dim);
  }
  Type result = type;
  result.shape = table.shape(shape);
  return result;
}

llvm::Expected<ResolvedSizes> resolveSizes(const Model& model, const Sizes& sizes) {
  ResolvedSizes resolved;
  for (const Value* input : model.mainGraph().inputs())
    resolved.inputTypes.push_back(input->type);
  for (const auto& [name, extent] : sizes.dims) {
    if (llvm::Error error = checkDimExists(model, name))
      return error;
    if (llvm::Error error = bindSymbol(resolved, name, extent))
      return error;
  }
  Namesakes namesakes;
  for (const auto& [name, extents] : sizes.shapes) {
    llvm::Expected<size_t> position = findInput(model, name);
    if (!position)
      return position.takeError();
    if (llvm::Error error = giveShape(resolved, namesakes, model, *position, extents))
      return error;
  }
  for (const auto& [name, extents] : namesakes)
    if (llvm::all_equal(extents))
      resolved.dims[name] = extents.front();
  for (Type& type : resolved.inputTypes)
    type = resolved.substitute(type, model.dims());
  return resolved;
}

llvm::Expected<size_t> findInput(llvm::ArrayRef<Value*> inputs, llvm::StringRef name) {
  std::vector<llvm::StringRef> known;
  for (const Value* input : inputs) {
    if (input->name == name)
      return known.size();
    known.push_back(input->name);
  }
  return failure("no input is called '{}'{}", name, suggest(name, known));
}

} // namespace rulec::prepare
