#include "runtime/job/validate/feeds.h"

#include "runtime/kernels/elements.h"
#include "runtime/kernels/writer.h"
#include "runtime/support/error.h"

#include <fmt/ranges.h>

#include <cmath>
#include <random>

namespace rulec::validate {
namespace {

using Purpose = OpenInput::Purpose;
using Integers = Numbers::Integers;
using Floats = Numbers::Floats;

/// Whether the user's result has the elements of this operand, and is near enough to an input to follow.
bool passesOn(const Use& use, int depth) {
  constexpr int maxDepth = 6;
  constexpr llvm::StringLiteral keepElements[] = {"Cast",  "Expand",  "Flatten",   "Identity", "Reshape",
                                                  "Slice", "Squeeze", "Transpose", "Unsqueeze"};
  return use.position() == 0 && depth < maxDepth && !use.user()->results().empty() &&
         llvm::is_contained(keepElements, use.user()->op().str());
}

/// Whether an op takes these integers as sizes, axes or positions. Kernels do not check all of those, and may
/// crash or read outside their operands.
bool steersOp(const Value& value, int depth = 0) {
  constexpr llvm::StringLiteral takeAnyNumber[] = {
      "Add",    "Clip", "Concat", "Div", "Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual",
      "MatMul", "Max",  "Min",    "Mod", "Mul",   "Sub",     "Where"};
  return llvm::any_of(value.uses(), [&](const Use& use) {
    const Node& user = *use.user();
    if (passesOn(use, depth))
      return steersOp(*user.result(), depth + 1);
    return use.position() > 0 && user.isOp() && !llvm::is_contained(takeAnyNumber, user.op().str());
  });
}

bool isDequantized(const Value& value, int depth = 0) {
  return llvm::any_of(value.uses(), [&](const Use& use) {
    return passesOn(use, depth) ? isDequantized(*use.user()->result(), depth + 1)
                                : use.position() == 0 && use.user()->op().str() == "DequantizeLinear";
  });
}

/// ONNX Runtime writes outside its result if the sizes of a Col2Im do not fit its data.
bool isUncheckedSize(const Use& use) { return use.position() > 0 && use.user()->op().str() == "Col2Im"; }

/// The size of the smallest table that `value` picks rows from, as token ids do from an embedding.
std::optional<int64_t> tableSizeFor(const Value& value, int depth = 0) {
  std::optional<int64_t> smallest;
  for (const Use& use : value.uses()) {
    const Node& user = *use.user();
    std::optional<int64_t> size;
    if (user.op().str() == "Gather" && use.position() == 1 && user.operand(0)) {
      const Attribute* axis = user.attribute(Name("axis"));
      const List<Dim> table = user.operand(0)->type.shape;
      if ((!axis || axis->as<int64_t>() == 0) && !table.empty() && table[0].isNumber() &&
          table[0].value() > 0)
        size = table[0].value();
    } else if (passesOn(use, depth)) {
      size = tableSizeFor(*user.result(), depth + 1);
    }
    if (size && (!smallest || *size < *smallest))
      smallest = size;
  }
  return smallest;
}

OpenInput examine(const Value& input, const Type& type) {
  OpenInput open{input.name, type};
  open.tableSize = tableSizeFor(input).value_or(0);
  open.isQuantized = isInteger(type.dtype) && bitWidth(type.dtype) <= 16 && isDequantized(input);
  if (input.name.ref().contains_insensitive("mask"))
    open.purpose = Purpose::Mask;
  else if (open.tableSize > 0)
    open.purpose = Purpose::Indices;
  else if (isInteger(type.dtype) && type.shape.size() <= 1 && input.name.ref().contains_insensitive("len"))
    open.purpose = Purpose::Lengths;
  else if (isInteger(type.dtype) && steersOp(input))
    open.purpose = Purpose::Parameters;
  return open;
}

/// Draws the elements of one input. It uses none of the library's distributions, which differ by platform.
class ElementSource {
public:
  /// `length` is the size of a sequence in this feed.
  ElementSource(const OpenInput& input, llvm::ArrayRef<int64_t> shape, const Recipe& recipe, int64_t length,
                std::mt19937_64& random)
      : input_(input), dtype_(input.type.dtype), recipe_(recipe), count_(llvm::product_of(shape, int64_t{1})),
        rowSize_(shape.empty() ? 1 : shape.back()), length_(length), random_(random) {
    if (const auto found = recipe.spreads.find(input.name); found != recipe.spreads.end())
      spread_ = &found->second;
  }

  double at(int64_t index) {
    if (spread_)
      return fit(spread_->mean + spread_->deviation * bell());
    // The last row is padded at its end. Floats may be data in spite of their name, so one run varies them.
    if (input_.purpose == Purpose::Mask && !(isFloat(dtype_) && recipe_.seed == 1))
      return recipe_.numbers != Numbers() || index < count_ - rowSize_ / 4 ? 1 : 0;
    return isFloat(dtype_) ? nextFloat() : fit(nextInteger());
  }

private:
  double uniform() { return static_cast<double>(random_() >> 11) * 0x1p-53; }
  double bell() { return 2 * (uniform() + uniform() + uniform()) - 3; }
  double below(int64_t limit) { return static_cast<double>(random_() % limit); }

  /// The nearest number that the dtype holds.
  double fit(double number) const {
    if (isFloat(dtype_))
      return number;
    const unsigned digits = dtype_ == DType::Bool ? 1 : bitWidth(dtype_) - (isSigned(dtype_) ? 1 : 0);
    const double largest = std::exp2(std::min(digits, 53U)) - 1;
    return std::clamp(std::round(number), isSigned(dtype_) ? -largest : 0, largest);
  }

  double nextFloat() {
    if (recipe_.numbers.floats != Floats::Varied)
      return recipe_.numbers.floats == Floats::Ones ? 1 : 0.1 + 0.8 * uniform();
    // So few numbers are more likely settings, such as a speed or a temperature, than data.
    const bool isSetting = count_ == rowSize_ && count_ <= 3;
    return isSetting && recipe_.seed == 0 ? 0.5 + uniform() : bell();
  }

  double nextInteger() {
    const Integers kind = recipe_.numbers.integers;
    if (kind >= Integers::Ones)
      return kind == Integers::Ones ? 1 : 0;
    if (dtype_ == DType::Bool)
      return below(2);
    if (kind == Integers::Small)
      return 1 + below(3);
    if (input_.purpose == Purpose::Indices)
      return below(input_.tableSize);
    if (input_.purpose == Purpose::Lengths)
      return static_cast<double>(length_);
    if (input_.isQuantized)
      return fit(-HUGE_VAL) + below(std::llround(fit(HUGE_VAL) - fit(-HUGE_VAL)) + 1);
    // Bytes are likely pixels. Wider integers may be counts or divisors.
    return 1 + below(bitWidth(dtype_) <= 8 ? std::llround(fit(UINT8_MAX)) : 3);
  }

  const OpenInput& input_;
  DType dtype_;
  const Recipe& recipe_;
  int64_t count_;
  int64_t rowSize_;
  int64_t length_;
  std::mt19937_64& random_;
  const Spread* spread_ = nullptr;
};

llvm::Expected<Tensor> generate(const OpenInput& input, llvm::ArrayRef<int64_t> shape, const Recipe& recipe,
                                int64_t length, size_t maxBytes, std::mt19937_64& random) {
  std::optional<kernels::Writer> writer =
      kernels::Writer::create(input.type.dtype, shape, {.maxBytes = maxBytes});
  if (!writer)
    return failure("the input '{}' would be too large with the shape [{}]", input.name,
                   fmt::join(shape, ", "));
  ElementSource source(input, shape, recipe, length, random);
  for (int64_t index = 0; writer->remaining() > 0;) {
    llvm::SmallVector<double, kernels::blockSize> block(std::min(kernels::blockSize, writer->remaining()));
    for (double& element : block)
      element = source.at(index++);
    if (!writer->put(block))
      return failure("cannot make up numbers for the input '{}'; give its value", input.name);
  }
  return writer->finish();
}

/// NumPy calls the arrays that it is given without a name `arr_0`, `arr_1` and so on.
llvm::Expected<size_t> inputFor(const Model& model, llvm::StringRef array) {
  llvm::Expected<size_t> named = prepare::findInput(model, array);
  size_t position = 0;
  if (named || !array.consume_front("arr_") || array.getAsInteger(10, position) ||
      position >= model.mainGraph().inputs().size())
    return named;
  llvm::consumeError(named.takeError());
  return position;
}

/// NumPy's default dtypes are seldom those of a model.
llvm::Expected<Tensor> convertFor(const Value& input, const Tensor& tensor) {
  if (tensor.dtype() == input.type.dtype)
    return tensor;
  if (std::optional<Tensor> converted = kernels::storeAs(tensor, input.type.dtype))
    return *converted;
  return failure("the input '{}' is {}, which cannot hold the given elements of {}", input.name,
                 spelling(input.type.dtype), spelling(tensor.dtype()));
}

} // namespace

bool OpenInput::hasOneElement() const {
  return llvm::all_of(type.shape, [](Dim dim) { return dim == Dim::number(1); });
}

llvm::Expected<FeedMaker> FeedMaker::create(const Model& model, const prepare::Sizes& sizes,
                                            const execute::Feed& given, const FreeInputs& free) {
  FeedMaker maker;
  maker.maxBytes_ = model.limits.tensor;
  prepare::Sizes allSizes = sizes;
  if (llvm::Error error = maker.give(model, given, allSizes))
    return error;
  llvm::Expected<prepare::ResolvedSizes> resolved = prepare::resolveSizes(model, allSizes);
  if (!resolved)
    return resolved.takeError();

  for (const auto& [input, type] : llvm::zip_equal(model.mainGraph().inputs(), resolved->inputTypes)) {
    if (llvm::is_contained(llvm::make_first_range(maker.given_), input->name))
      continue;
    if (input->producer()->inputDefault()) {
      const Tensor& tensor = *input->producer()->inputDefault();
      // Other defaults are likely weights.
      const bool isSetting = tensor.elementCount() == 1 || tensor.dtype() == DType::Bool ||
                             kernels::allEqual(tensor, int64_t{0});
      if (free.contains(input->name) && isSetting && kernels::isNumeric(tensor.dtype()))
        maker.open_.emplace_back(examine(*input, Type::of(tensor, model.dims()))).hasDefault = true;
      continue;
    }
    if (!kernels::isNumeric(type.dtype))
      return failure("cannot make up the input '{}', which is {}; give its value", input->name,
                     toString(type, model.dims()));
    if (llvm::any_of(input->uses(), isUncheckedSize))
      return failure(
          "cannot make up the input '{}', since a size that does not fit crashes the runtime; give "
          "its value",
          input->name);
    if (!type.hasRank)
      return failure("the rank of the input '{}' is not declared; give its shape or its value", input->name);
    maker.open_.push_back(examine(*input, type));
    maker.axes_.addInput(type.shape, model.dims());
  }
  return maker;
}

/// Adds the shapes of the given values to `sizes`, for the inputs that share their dims.
llvm::Error FeedMaker::give(const Model& model, const execute::Feed& given, prepare::Sizes& sizes) {
  for (const auto& [array, tensor] : given) {
    llvm::Expected<size_t> position = inputFor(model, array);
    if (!position)
      return position.takeError();
    const Value& input = *model.mainGraph().inputs()[*position];
    llvm::Expected<Tensor> converted = convertFor(input, tensor);
    if (!converted)
      return converted.takeError();
    given_.emplace_back(input.name.ref(), *converted);
    // Dims of one name may differ, so the runtime decides whether a value fits.
    addShapeIfItFits(sizes, model, input.name, tensor.shape());
  }
  return llvm::Error::success();
}

std::vector<Tensor::Shape> FeedMaker::shapesFor(const Recipe& recipe) const {
  std::vector<Tensor::Shape> shapes;
  auto role = recipe.layout.begin();
  for (const OpenInput& input : open_) {
    shapes.emplace_back();
    for (const Dim dim : input.type.shape)
      shapes.back().push_back(dim.isNumber() ? dim.value() : sizeOf(*role++, recipe.scale));
  }
  return shapes;
}

llvm::Expected<execute::Feed> FeedMaker::make(const Recipe& recipe) const {
  const std::vector<Tensor::Shape> shapes = shapesFor(recipe);
  const auto sequence = llvm::find_if(shapes, [](const Tensor::Shape& shape) { return shape.size() > 1; });
  const int64_t length = sequence == shapes.end() ? 1 : (*sequence)[1];

  execute::Feed feed = given_;
  std::mt19937_64 random(recipe.seed);
  for (const auto& [input, shape] : llvm::zip_equal(open_, shapes)) {
    if (input.hasDefault && !recipe.spreads.contains(input.name))
      continue;
    llvm::Expected<Tensor> tensor = generate(input, shape, recipe, length, maxBytes_, random);
    if (!tensor)
      return tensor.takeError();
    feed.emplace_back(input.name, std::move(*tensor));
  }
  return feed;
}

void addShapeIfItFits(prepare::Sizes& sizes, const Model& model, llvm::StringRef input,
                      llvm::ArrayRef<int64_t> shape) {
  sizes.shapes.emplace_back(input, shape);
  if (llvm::errorToBool(prepare::resolveSizes(model, sizes).takeError()))
    sizes.shapes.pop_back();
}

} // namespace rulec::validate
