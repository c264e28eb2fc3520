#include "runtime/job/validate/search.h"

#include <cmath>

namespace rulec::validate {
namespace {

using Integers = Numbers::Integers;
using Floats = Numbers::Floats;

constexpr Numbers allNumbers[] = {{Integers::Varied, Floats::Varied},  {Integers::Small, Floats::Varied},
                                  {Integers::Ones, Floats::Varied},    {Integers::Zeros, Floats::Varied},
                                  {Integers::Small, Floats::Positive}, {Integers::Ones, Floats::Positive},
                                  {Integers::Zeros, Floats::Positive}, {Integers::Ones, Floats::Ones}};

// Of each list, the first that runs is taken. Networks for images need multiples of 32, and some decoders
// take one token at a time.
constexpr Scale largeScales[] = {{2, 32, 64}, {1, 32, 64},   {2, 8, 16},    {2, 1, 32},
                                 {2, 3, 4},   {1, 224, 224}, {1, 256, 256}, {2, 2, 2}};
constexpr Scale oddScales[] = {{3, 7, 5}, {1, 7, 5}, {3, 1, 5}, {3, 16, 8}, {3, 64, 32}, {1, 64, 32}};
constexpr Scale singleScales[] = {{1, 1, 6}, {1, 6, 6}, {1, 32, 32}};
constexpr Scale smallestScales[] = {{1, 1, 1}};

/// Beyond these, a size or a count might take all memory or time.
constexpr double largestUsualSize = 1024;
constexpr double largestSize = 1 << 18;
constexpr double mostElements = 1 << 22;

bool isFlag(const OpenInput& input) { return input.type.dtype == DType::Bool && input.hasOneElement(); }
bool isData(const OpenInput& input) {
  return input.purpose == OpenInput::Purpose::Data && input.type.dtype != DType::Bool && !input.hasDefault;
}

/// A distance from the threshold that any dtype can tell from none.
double stepFrom(double threshold) { return threshold == 0 ? 0.5 : std::abs(threshold) / 64; }

} // namespace

void Search::survey() {
  // Those are all flags off and all on.
  constexpr size_t mostVaried = 2;
  size_t variedCount = 0;
  for (const Recipe& flags : flagSettings()) {
    const std::optional<Recipe> base = trySizes(flags);
    if (!base)
      continue;
    bases_.push_back(*base);
    varySettings(*base);
    if (variedCount++ >= mostVaried)
      continue;
    varyLayout(*base);
    varyNumbers(*base);
    varyDefaults(*base);
    enlarge(*base);
    crossSizes(*base, largestUsualSize);
  }
}

void Search::pursueGaps() {
  constexpr size_t mostAttempts = 1000;
  constexpr double blindThresholds[] = {0, 10, -10, 1000, -1000, 1};
  attemptsLeft_ = mostAttempts;
  // A course may depend on all inputs together, or on how one relates to the rest.
  std::vector<Inputs> targets{inputsThat(isData)};
  for (const OpenInput* input : inputsThat(std::not_fn(isFlag)))
    targets.push_back({input});
  std::vector<double> thresholds(thresholds_.data.begin(), thresholds_.data.end());
  llvm::append_range(thresholds, blindThresholds);

  // The latest base has come furthest. A step that comes further still adds another.
  while (!bases_.empty()) {
    const Recipe base = std::move(bases_.back());
    bases_.pop_back();
    std::vector<std::function<void()>> steps{[&] { varySettings(base); }, [&] { trySeeds(base); },
                                             [&] { crossSizes(base, largestSize); }};
    for (const Inputs& inputs : targets)
      for (const double threshold : thresholds)
        steps.emplace_back([&, threshold] { crossData(base, inputs, threshold); });
    for (const auto& step : steps) {
      if (trial_.isCovered())
        return;
      const size_t baseCount = bases_.size();
      step();
      for (const Recipe& reached : llvm::ArrayRef(bases_).drop_front(baseCount).vec())
        followUp(reached);
    }
  }
}

/// All combinations of a few flags. Of many, each differs from the rest in turn.
std::vector<Recipe> Search::flagSettings() const {
  constexpr size_t mostForAll = 5;
  const Inputs flags = inputsThat(isFlag);
  std::vector<Recipe> recipes;
  const auto addWithOpposite = [&](llvm::function_ref<bool(size_t)> isSet) {
    for (const bool isOpposite : {false, true}) {
      Recipe& recipe = recipes.emplace_back();
      for (const auto [index, flag] : llvm::enumerate(flags))
        recipe.spreads[flag->name] = {isSet(index) != isOpposite ? 1.0 : 0.0, 0};
    }
  };
  if (flags.empty())
    return {Recipe()};
  if (flags.size() <= mostForAll)
    for (unsigned set = 0; set < 1U << (flags.size() - 1); ++set)
      addWithOpposite([&](size_t index) { return (set >> index & 1) != 0; });
  else
    for (size_t odd = 0; odd <= flags.size(); ++odd)
      addWithOpposite([&](size_t index) { return index + 1 == odd; });
  return recipes;
}

std::optional<Recipe> Search::trySizes(const Recipe& flags) {
  const auto withSeed = [&](unsigned seed) {
    Recipe recipe = flags;
    recipe.seed = seed;
    return recipe;
  };
  std::vector<Layout> layouts = maker_.axes().likelyLayouts();
  const std::optional<Recipe> large = firstThatRuns(withSeed(0), largeScales, layouts);
  std::optional<Recipe> odd = firstThatRuns(withSeed(1), oddScales, layouts);
  // Where a size must be a sum, a likely layout runs only by the luck of broadcasting.
  if (!odd || odd->scale.first == 1) {
    const Scale scales[] = {oddScales[0], oddScales[1], largeScales[1]};
    if (std::optional<Recipe> other = firstThatRuns(withSeed(1), scales, maker_.axes().otherLayouts())) {
      odd = std::move(other);
      layouts = {odd->layout};
      firstThatRuns(withSeed(0), largeScales, layouts);
    }
  }
  const std::optional<Recipe> single = firstThatRuns(withSeed(2), singleScales, layouts);
  const std::optional<Recipe> smallest = firstThatRuns(withSeed(3), smallestScales, layouts);
  return odd ? odd : large ? large : single ? single : smallest;
}

std::optional<Recipe> Search::firstThatRuns(Recipe recipe, llvm::ArrayRef<Scale> scales,
                                            llvm::ArrayRef<Layout> layouts) {
  for (const Scale& scale : scales) {
    recipe.scale = scale;
    for (const Layout& layout : layouts) {
      recipe.layout = layout;
      if (chooseNumbers(recipe))
        return recipe;
    }
  }
  return std::nullopt;
}

/// False if none run. Numbers that give NaN are the last resort.
bool Search::chooseNumbers(Recipe& recipe) {
  std::optional<Numbers> chosen;
  for (const Numbers numbers : allNumbers) {
    // Once some numbers have run, the sizes are to blame for a failure.
    if (numbers_ && !chosen && numbers != Numbers() && numbers != *numbers_)
      continue;
    recipe.numbers = numbers;
    const Trial::Outcome outcome = attempt(recipe);
    if (outcome.runs && (!chosen || !outcome.givesNaN))
      chosen = numbers;
    if (outcome.runs && !outcome.givesNaN)
      break;
  }
  if (chosen)
    numbers_ = recipe.numbers = *chosen;
  return chosen.has_value();
}

void Search::varyLayout(const Recipe& base) {
  Recipe recipe = base;
  std::vector<Layout> layouts = maker_.axes().splitsOf(base.layout, trustsShapes_);
  layouts.push_back(maker_.axes().withoutPast(base.layout));
  layouts.push_back(maker_.axes().likelyLayouts().back());
  for (const Layout& layout : layouts) {
    recipe.layout = layout;
    attempt(recipe);
  }
}

/// Wider ranges reach the bounds of a Clip, and the other side of a Where.
void Search::varyNumbers(const Recipe& base) {
  constexpr double wideDeviation = 8;
  constexpr size_t mostThresholds = 4;
  const Inputs floats =
      inputsThat([](const OpenInput& input) { return isData(input) && isFloat(input.type.dtype); });
  const Inputs integers =
      inputsThat([](const OpenInput& input) { return isData(input) && isInteger(input.type.dtype); });
  const auto crossable = llvm::to_vector(llvm::make_filter_range(
      thresholds_.data, [](double threshold) { return std::abs(threshold) <= largestUsualSize; }));
  sampleSpread(base, floats, {0, wideDeviation});
  trySpread(base, integers, {0, wideDeviation});
  for (const double threshold : llvm::ArrayRef(crossable).take_back(mostThresholds)) {
    if (std::abs(threshold) > wideDeviation)
      sampleSpread(base, floats, {threshold, 2 * std::abs(threshold)});
    trySpread(base, integers, {threshold, 1});
  }
  // Numbers that pass the outer bounds pass the others too.
  for (const auto [index, bound] : llvm::enumerate(thresholds_.bounds)) {
    const bool isOuter = index == 0 || index + 2 >= thresholds_.bounds.size();
    if (!isOuter || std::abs(bound) <= 1)
      continue;
    sampleSpread(base, floats, {bound, 2 * std::abs(bound)});
    sampleSpread(base, integers, {bound, std::abs(bound)});
  }
}

/// A default, such as a gain of 0, may switch off a part of the model.
void Search::varyDefaults(const Recipe& base) {
  constexpr size_t mostAlone = 8;
  const Inputs inputs = inputsThat([](const OpenInput& input) {
    return input.hasDefault && !isFlag(input) &&
           (!isInteger(input.type.dtype) || input.purpose == OpenInput::Purpose::Data);
  });
  for (const Spread spread : {Spread{2, 0.25}, {-2, 0.25}}) {
    trySpread(base, inputs, spread);
    for (const OpenInput* input : llvm::ArrayRef(inputs).take_front(mostAlone))
      trySpread(base, {input}, spread);
  }
}

void Search::varySettings(const Recipe& base) {
  for (const OpenInput* input : inputsThat(std::mem_fn(&OpenInput::hasOneElement))) {
    for (const double threshold : thresholds_.settings.lookup(input->name)) {
      const double step = isFloat(input->type.dtype) ? stepFrom(threshold) : 1;
      for (const double setting : {threshold - step, threshold, threshold + step})
        trySpread(base, {input}, {setting, 0});
    }
  }
}

/// A handful of numbers may all miss a mistake.
void Search::enlarge(const Recipe& base) {
  constexpr double fewElements = 128;
  constexpr int64_t largeBatch = 37;
  if (elementCount(base) > fewElements)
    return;
  Recipe recipe = base;
  recipe.scale.batch = largeBatch;
  attempt(recipe);
  trySeeds(base);
}

void Search::crossSizes(const Recipe& base, double largest) {
  std::set<int64_t> sizes;
  for (const double threshold : thresholds_.sizes)
    if (threshold >= 0 && threshold <= largest) {
      const auto size = static_cast<int64_t>(threshold);
      // The last is for models that need a multiple.
      sizes.insert({size, size + 1, size / 32 * 32 + 32});
    }
  // The model may compare something else than a size itself, such as its half.
  if (largest > largestUsualSize)
    sizes.insert({2, 128, 512, 2048});
  const auto runsAt = [&](const Scale& scale) {
    Recipe recipe = base;
    recipe.scale = scale;
    return elementCount(recipe) <= std::max(mostElements, 2 * elementCount(base)) && attempt(recipe).runs;
  };
  const auto [batch, first, second] = base.scale;
  for (const int64_t size : sizes) {
    runsAt({size, first, second});
    if (!runsAt({1, size, second}))
      runsAt({batch, size, second});
    if (!runsAt({1, first, size}))
      runsAt({batch, first, size});
    // Some courses take several large sizes at once.
    if (!trial_.isCovered())
      runsAt({1, size, size});
    if (largest > largestUsualSize && trial_.isCovered())
      return;
  }
}

/// Wide ranges show the most, and narrow ones keep all elements on one side.
void Search::crossData(const Recipe& base, const Inputs& inputs, double threshold) {
  const double far = std::max(std::abs(threshold), 1.0);
  const double near = stepFrom(threshold);
  for (const Spread spread : {Spread{threshold + far, 2 * far},
                              {threshold - far, 2 * far},
                              {threshold + far, far / 4},
                              {threshold - far, far / 4},
                              {threshold + near, near / 4},
                              {threshold - near, near / 4},
                              {threshold, 0}})
    trySpread(base, inputs, spread);
}

/// What was hard to reach has run just once, and perhaps on numbers that are all alike.
void Search::followUp(Recipe reached) {
  constexpr unsigned runCount = 8;
  varyNumbers(reached);
  for (unsigned run = 0; run < runCount; ++run) {
    ++reached.seed;
    attempt(reached);
    for (const OpenInput* input : inputsThat([](const OpenInput& each) { return isFloat(each.type.dtype); }))
      if (const auto found = reached.spreads.find(input->name); found != reached.spreads.end())
        found->second.deviation *= 2;
  }
}

void Search::trySpread(Recipe recipe, const Inputs& inputs, Spread spread) {
  for (const OpenInput* input : inputs)
    if (isFloat(input->type.dtype) || std::abs(spread.mean) <= largestSize)
      recipe.spreads[input->name] = spread;
  attempt(recipe);
}

/// Repeats until even the smallest of the inputs has had a fair sample.
void Search::sampleSpread(Recipe recipe, Inputs inputs, Spread spread) {
  constexpr double enoughElements = 64;
  constexpr unsigned mostRuns = 8;
  // Narrow floats would overflow.
  if (std::abs(spread.mean) > largestUsualSize)
    std::erase_if(inputs, [](const OpenInput* input) {
      return isFloat(input->type.dtype) && bitWidth(input->type.dtype) <= 16;
    });
  double fewest = enoughElements;
  for (const auto& [input, shape] : llvm::zip_equal(maker_.inputs(), maker_.shapesFor(recipe)))
    if (llvm::is_contained(inputs, &input))
      fewest = std::min(fewest, llvm::product_of(shape, 1.0));
  for (unsigned run = 0; run < mostRuns && run * fewest < enoughElements; ++run, ++recipe.seed)
    trySpread(recipe, inputs, spread);
}

void Search::trySeeds(Recipe recipe) {
  constexpr unsigned seedCount = 12;
  for (recipe.seed = 0; recipe.seed < seedCount; ++recipe.seed)
    attempt(recipe);
}

Search::Inputs Search::inputsThat(llvm::function_ref<bool(const OpenInput&)> accepts) const {
  Inputs inputs;
  for (const OpenInput& input : maker_.inputs())
    if (accepts(input))
      inputs.push_back(&input);
  return inputs;
}

double Search::elementCount(const Recipe& recipe) const {
  double count = 0;
  for (const Tensor::Shape& shape : maker_.shapesFor(recipe))
    count += llvm::product_of(shape, 1.0);
  return count;
}

Trial::Outcome Search::attempt(const Recipe& recipe) {
  if (trial_.witness() || attemptsLeft_ == 0 || stop_.stop_requested())
    return {};
  --attemptsLeft_;
  const Trial::Outcome outcome = trial_.attempt(maker_.make(recipe));
  if (outcome.advances)
    bases_.push_back(recipe);
  return outcome;
}

} // namespace rulec::validate
