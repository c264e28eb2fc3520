// Ops that read or write elements at given indices.
#include "runtime/kernels/indexing.h"
#include "runtime/dialects/onnx/ops/support/corrections.h"
#include "runtime/dialects/onnx/ops/support/family.h"

#include <llvm/ADT/StringSwitch.h>

namespace rulec::onnx_format {
namespace {

std::optional<kernels::Selection> alongAxis(Call& call) {
  return kernels::selectAlongAxis(call[0], call[1], call.integer("axis"));
}

std::optional<kernels::Selection> byCoordinates(Call& call) {
  return kernels::selectByCoordinates(call[0], call[1], 0);
}

std::optional<kernels::Selection> byCoordinatesInBatches(Call& call) {
  return kernels::selectByCoordinates(call[0], call[1], call.integer("batch_dims"));
}

// Gathering

std::optional<Dims> gatheredElements(const Site& site, const Dims& input, size_t axis) {
  const std::optional<Dims> data = site.someElements();
  const std::optional<Dims> indices = site.elements(1);
  if (!data || !indices)
    return std::nullopt;
  const int64_t length = input[axis].value();
  const int64_t stride = stridesOf(input)[axis];
  Dims elements;
  for (int64_t block = 0; block < std::ssize(*data); block += length * stride) {
    for (const Dim index : *indices) {
      if (const auto place = index.isNumber() ? axisIndex(index.value(), length) : std::nullopt)
        llvm::append_range(elements, llvm::ArrayRef(*data).drop_front(block).slice(*place * stride, stride));
      else
        elements.append(stride, Dim());
    }
  }
  return elements;
}

bool inferGather(Site& site) {
  const std::optional<Dims> input = site.shape();
  const std::optional<Dims> indices = site.shape(1);
  const std::optional<size_t> axis = input && indices ? site.axis(input->size()) : std::nullopt;
  if (!axis)
    return false;
  Dims result = *input;
  result.insert(result.erase(result.begin() + *axis), indices->begin(), indices->end());
  return site.yield(result, gatheredElements(site, *input, *axis));
}

MaybeTensor computeGather(Call& call) {
  return kernels::gather(call[0], call[1], call.integer("axis"), call.limits());
}

llvm::Error checkBatchDims(Site& site) { return checkBetween(site, "batch_dims", 0); }

using Selector = std::optional<kernels::Selection> (*)(Call& call);

template <Selector Select> MaybeTensor gathers(Call& call) {
  const std::optional<kernels::Selection> selection = Select(call);
  return selection ? kernels::gather(call[0], *selection, call.limits()) : std::nullopt;
}

// Scattering

constexpr ParameterNotes scatterParameters = {note("reduction", Kind::Str).whereMissing("none")};

MaybeTensor scatterSelection(Call& call, const std::optional<kernels::Selection>& selection,
                             llvm::StringRef reduction) {
  const auto* combine = llvm::StringSwitch<const kernels::BinaryOp*>(reduction)
                            .Case("add", &ops::add)
                            .Case("mul", &ops::multiply)
                            .Case("min", &ops::minimum)
                            .Case("max", &ops::maximum)
                            .Default(nullptr);
  if (!selection || (!combine && reduction != "none"))
    return std::nullopt;
  return kernels::scatter(call[0], *selection, call[2], combine, call.limits());
}

template <Selector Select> MaybeTensor scatters(Call& call) {
  return scatterSelection(call, Select(call), call.text("reduction"));
}

MaybeTensor computeScatter(Call& call) { return scatterSelection(call, alongAxis(call), "none"); }

bool scattersWithoutArithmetic(const Node& node) {
  Arena arena;
  return !llvm::is_contained({"add", "mul"}, stringOf(node, "reduction", arena));
}

} // namespace

llvm::ArrayRef<OpRecord> indexingOps() {
  static constexpr OpRecord records[] = {
      {.ops = "Gather", .traits = movesData, .infer = inferGather, .compute = computeGather},
      {.ops = "GatherElements", .traits = movesData, .compute = gathers<alongAxis>},
      {.ops = "GatherND",
       .traits = movesData,
       .parameters = {note("batch_dims", Kind::Int).whereMissing(0)},
       .check = checkBatchDims,
       .compute = gathers<byCoordinatesInBatches>},
      {.ops = "Scatter", .compute = computeScatter, .isExact = always},
      {.ops = "ScatterElements",
       .parameters = scatterParameters,
       .compute = scatters<alongAxis>,
       .accepts = Accepts::NoNaN,
       .isExact = scattersWithoutArithmetic},
      {.ops = "ScatterND",
       .parameters = scatterParameters,
       .compute = scatters<byCoordinates>,
       .accepts = Accepts::NoNaN,
       .isExact = scattersWithoutArithmetic},
  };
  return records;
}

} // namespace rulec::onnx_format
