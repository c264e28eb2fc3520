#include "runtime/job/validate/tolerance.h"

#include "runtime/ir/functions.h"
#include "runtime/job/validate/dependence.h"
#include "runtime/job/validate/difference.h"
#include "runtime/kernels/reader.h"

#include <cmath>
#include <map>
#include <numeric>

namespace rulec::validate {
namespace {

/// Rounding to few digits turns the least change before it into a whole step.
bool roundsCoarsely(const Node& node) {
  const auto isCoarse = [](DType dtype) { return isFloat(dtype) && bitWidth(dtype) <= 16; };
  return node.op().str().contains("Quantize") ||
         llvm::any_of(node.results(), [&](const Value& result) { return isCoarse(result.type.dtype); }) ||
         llvm::any_of(node.attributes(), [&](const Attribute& attribute) {
           return attribute.kind == ArgumentKind::DType && isCoarse(attribute.as<DType>());
         });
}

bool roundsCoarsely(const Graph& graph) {
  bool isCoarse = false;
  walk(graph, [&](const Node& node) { isCoarse = isCoarse || roundsCoarsely(node); });
  return isCoarse;
}

std::vector<double> elementsOf(const Tensor& tensor) {
  std::vector<double> elements;
  kernels::forEachBlock<double>(tensor, [&](llvm::MutableArrayRef<double> block) {
    llvm::append_range(elements, block);
    return true;
  });
  return elements;
}

/// The lower one of an even number. There must be one.
double medianOf(std::vector<double> numbers) {
  const auto median = numbers.begin() + (std::ssize(numbers) - 1) / 2;
  std::ranges::nth_element(numbers, median);
  return *median;
}

/// The magnitude by which a tensor's rounding errors go, even in its small elements. That is its largest,
/// unless a few stand far above the rest, as the fill of a mask does.
double scaleOf(llvm::ArrayRef<double> elements) {
  constexpr double largestOverMedian = 10;
  constexpr double largestOverLeastProbability = 100;
  std::vector<double> magnitudes;
  for (const double element : elements)
    if (element != 0 && std::isfinite(element))
      magnitudes.push_back(std::abs(element));
  if (magnitudes.empty())
    return 0;
  const double largest = std::ranges::max(magnitudes);
  // Most of a peaked distribution is next to nothing.
  const double least = largest <= 1 ? largest / largestOverLeastProbability : 0;
  return std::clamp(largestOverMedian * medianOf(std::move(magnitudes)), least, largest);
}

/// How far each element moves in any neighbour.
std::vector<double> noiseOf(const Tensor& expected, llvm::ArrayRef<double> elements,
                            llvm::ArrayRef<Tensor> neighbours) {
  std::vector<double> noise(elements.size());
  for (const Tensor& neighbour : neighbours) {
    if (neighbour.shape() != expected.shape())
      continue;
    const std::vector<double> moved = elementsOf(neighbour);
    for (auto [most, from, to] : llvm::zip(noise, elements, moved))
      if (const double distance = execute::distanceBetween(from, to); std::isfinite(distance))
        most = std::max(most, distance);
  }
  return noise;
}

} // namespace

std::vector<double> defaultTolerances(const Model& model) {
  const bool hasCoarseFunction =
      llvm::any_of(model.graphs().drop_front(), [](const Graph* body) { return roundsCoarsely(*body); });
  llvm::DenseSet<const Node*> coarse;
  for (const Node& node : model.mainGraph().nodes()) {
    bool isCoarse = roundsCoarsely(node) || (hasCoarseFunction && calleeOf(node));
    node.forEachSubgraph([&](const Graph& inner) { isCoarse |= hasCoarseFunction || roundsCoarsely(inner); });
    forEachRead(node, [&](const Use& use) { isCoarse |= coarse.contains(use.value()->producer()); });
    if (isCoarse && !measures(node))
      coarse.insert(&node);
  }
  std::vector<double> tolerances;
  for (const Use& output : model.mainGraph().outputs().operands())
    tolerances.push_back(coarse.contains(output.value()->producer()) ? 2e-2 : 1e-4);
  return tolerances;
}

std::optional<size_t> findExcess(const Tensor& expected, const Tensor& actual, double tolerance,
                                 const ColumnScales& columns,
                                 llvm::function_ref<std::vector<Tensor>()> neighbours) {
  const std::vector<double> wanted = elementsOf(expected);
  const std::vector<double> found = elementsOf(actual);
  const double scale = scaleOf(wanted);
  const auto allowedInOutput = [&](size_t index) { return tolerance * (std::abs(wanted[index]) + scale); };
  // A small column may come from larger terms, as the tail of a sigmoid does, and so have few good digits.
  const auto allowedInColumn = [&](size_t index) {
    return std::max(0.1, 10 * tolerance) * columns.at(index) + tolerance / 10 * std::min(scale, 1.0);
  };
  const auto furthestBeyond = [&](llvm::function_ref<double(size_t)> allowed) {
    std::optional<size_t> furthest;
    double largest = 0;
    for (const auto [index, element] : llvm::enumerate(wanted)) {
      const double distance = execute::distanceBetween(element, found[index]);
      if (distance > largest && (std::isinf(distance) || distance > allowed(index))) {
        furthest = index;
        largest = distance;
      }
    }
    return furthest;
  };
  if (!furthestBeyond([&](size_t index) { return std::min(allowedInOutput(index), allowedInColumn(index)); }))
    return std::nullopt;

  constexpr double errorOverNoise = 16;
  // A model that magnifies a last digit without bound must not excuse everything.
  const double mostExcused = tolerance * std::max(1.0, 10 * scale);
  const std::vector<double> noise = noiseOf(expected, wanted, neighbours());
  const double usualNoise = std::sqrt(std::inner_product(noise.begin(), noise.end(), noise.begin(), 0.0) /
                                      static_cast<double>(noise.size()));
  std::map<double, double> noiseByScale;
  for (const auto [index, moved] : llvm::enumerate(noise)) {
    double& most = noiseByScale[columns.at(index)];
    most = std::max(most, moved);
  }
  return furthestBeyond([&](size_t index) {
    return std::min(allowedInOutput(index) +
                        std::min(mostExcused, errorOverNoise * std::max(noise[index], usualNoise)),
                    allowedInColumn(index) + errorOverNoise * noiseByScale.at(columns.at(index)));
  });
}

} // namespace rulec::validate
