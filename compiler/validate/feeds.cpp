#include "compiler/validate/feeds.h"

#include "runtime/eval/elements.h"
#include "runtime/eval/writer.h"
#include "runtime/support/error.h"

#include <fmt/ranges.h>

#include <random>

namespace rulec::validate {
namespace {

using Numbers = Recipe::Numbers;

/// The size of the smallest table that `value` picks rows from, as token ids do from an embedding.
std::optional<int64_t> tableSizeFor(const Value& value, int depth = 0) {
  constexpr int maxDepth = 6;
  constexpr llvm::StringLiteral keepElements[] = {"Cast",  "Expand",  "Flatten",   "Identity", "Reshape",
                                                  "Slice", "Squeeze", "Transpose", "Unsqueeze"};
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
    } else if (use.position() == 0 && depth < maxDepth && !user.results().empty() &&
               llvm::is_contained(keepElements, user.op().str())) {
      size = tableSizeFor(*user.result(), depth + 1);
    }
    if (size && (!smallest || *size < *smallest))
      smallest = size;
  }
  return smallest;
}

/// Draws the elements of one input. It uses none of the library's distributions, which differ by platform.
class ElementSource {
public:
  /// `length` is the size of a sequence in this feed.
  ElementSource(const Value& input, llvm::ArrayRef<int64_t> shape, const Recipe& recipe, int64_t length,
                std::mt19937_64& random)
      : dtype_(input.type.dtype), recipe_(recipe), count_(llvm::product_of(shape, int64_t{1})),
        rowSize_(shape.empty() ? 1 : shape.back()), random_(random), tableSize_(tableSizeFor(input)),
        isMask_(input.name.contains_insensitive("mask")) {
    if (shape.size() <= 1 && input.name.contains_insensitive("len"))
      length_ = length;
  }

  double at(int64_t index) {
    if (dtype_ == DType::Bool && count_ == 1)
      return recipe_.seed % 2;
    if (recipe_.numbers >= Numbers::Ones)
      return recipe_.numbers == Numbers::Ones ? 1 : 0;
    // The last row is padded at its end. Floats may be data in spite of their name, so one run varies them.
    if (isMask_ && !(isFloat(dtype_) && recipe_.seed == 1 && recipe_.numbers == Numbers::Varied))
      return recipe_.numbers == Numbers::Positive || index < count_ - rowSize_ / 4 ? 1 : 0;
    if (dtype_ == DType::Bool)
      return below(2);
    return isFloat(dtype_) ? nextFloat() : nextInteger();
  }

private:
  double uniform() { return static_cast<double>(random_() >> 11) * 0x1p-53; }
  double below(int64_t limit) { return static_cast<double>(random_() % limit); }

  double nextFloat() {
    // So few numbers are more likely settings, such as a speed or a temperature, than data.
    const bool isSetting = count_ == rowSize_ && count_ <= 3;
    if (recipe_.numbers == Numbers::Positive)
      return 0.1 + 0.8 * uniform();
    return isSetting && recipe_.seed == 0 ? 0.5 + uniform() : 2 * (uniform() + uniform() + uniform()) - 3;
  }

  double nextInteger() {
    const int64_t dtypeLimit = int64_t{1} << std::min(bitWidth(dtype_) - (isSigned(dtype_) ? 1 : 0), 31U);
    if (recipe_.numbers == Numbers::Positive)
      return 1 + below(std::min<int64_t>(3, dtypeLimit - 1));
    if (tableSize_)
      return below(std::min(*tableSize_, dtypeLimit));
    if (length_)
      return static_cast<double>(std::min(length_, dtypeLimit - 1));
    // Bytes are pixels or quantized numbers. Wider integers may be counts or divisors.
    return bitWidth(dtype_) <= 8 ? 1 + below(dtypeLimit - 1) : 1 + below(3);
  }

  DType dtype_;
  const Recipe& recipe_;
  int64_t count_;
  int64_t rowSize_;
  std::mt19937_64& random_;
  std::optional<int64_t> tableSize_;
  bool isMask_;
  /// Zero unless the input holds the lengths of sequences.
  int64_t length_ = 0;
};

llvm::Expected<Tensor> generate(const Value& input, llvm::ArrayRef<int64_t> shape, const Recipe& recipe,
                                int64_t length, std::mt19937_64& random) {
  std::optional<eval::Writer> writer = eval::Writer::create(input.type.dtype, shape, {});
  if (!writer)
    return failure("the input '{}' would be too large with the shape [{}]", input.name,
                   fmt::join(shape, ", "));
  ElementSource source(input, shape, recipe, length, random);
  for (int64_t index = 0; writer->remaining() > 0;) {
    llvm::SmallVector<double, eval::blockSize> block(std::min(eval::blockSize, writer->remaining()));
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
  if (std::optional<Tensor> converted = eval::storeAs(tensor, input.type.dtype))
    return *converted;
  return failure("the input '{}' is {}, which cannot hold the given elements of {}", input.name,
                 spelling(input.type.dtype), spelling(tensor.dtype()));
}

} // namespace

llvm::Expected<FeedMaker> FeedMaker::create(const Model& model, const prepare::Sizes& sizes,
                                            const execute::Feed& given) {
  const llvm::ArrayRef<Value*> inputs = model.mainGraph().inputs();
  FeedMaker maker(model);
  prepare::Sizes allSizes = sizes;
  for (const auto& [array, tensor] : given) {
    llvm::Expected<size_t> position = inputFor(model, array);
    if (!position)
      return position.takeError();
    const Value& input = *inputs[*position];
    llvm::Expected<Tensor> converted = convertFor(input, tensor);
    if (!converted)
      return converted.takeError();
    maker.given_.emplace_back(input.name, *converted);
    allSizes.shapes.emplace_back(input.name, tensor.shape());
  }

  llvm::Expected<prepare::ResolvedSizes> resolved = prepare::resolveSizes(model, allSizes);
  if (!resolved)
    return resolved.takeError();
  for (const auto& [input, type] : llvm::zip_equal(inputs, resolved->inputTypes)) {
    if (!input->producer()->attributes().empty() ||
        llvm::is_contained(llvm::make_first_range(maker.given_), input->name))
      continue;
    if (!eval::isNumeric(type.dtype))
      return failure("cannot make up the input '{}', which is {}; give its value", input->name,
                     toString(type, model.dims()));
    if (!type.hasRank)
      return failure("the rank of the input '{}' is not declared; give its shape or its value", input->name);
    maker.open_.push_back({input, type});
  }
  return maker;
}

/// By the id of the dim.
llvm::DenseMap<uint32_t, int64_t> FeedMaker::chooseSizes(const Recipe& recipe) const {
  llvm::DenseMap<uint32_t, int64_t> sizes;
  for (const OpenInput& input : open_)
    if (!input.type.shape.empty() && !input.type.shape[0].isNumber())
      sizes[input.type.shape[0].id()] = recipe.leadingSize;
  size_t turn = 0;
  for (const OpenInput& input : open_) {
    for (const Dim dim : input.type.shape) {
      if (dim.isNumber() || sizes.contains(dim.id()))
        continue;
      const llvm::StringRef name = model_->dims().symbolName(dim).value_or("");
      const bool isPast = name.contains_insensitive("past") && !name.contains('+');
      sizes[dim.id()] = recipe.hasEmptyPast && isPast ? 0 : recipe.innerSizes[turn++ % 2];
    }
  }
  return sizes;
}

llvm::Expected<execute::Feed> FeedMaker::make(const Recipe& recipe) const {
  const llvm::DenseMap<uint32_t, int64_t> sizes = chooseSizes(recipe);
  std::vector<Tensor::Shape> shapes;
  for (const OpenInput& input : open_) {
    shapes.emplace_back();
    for (const Dim dim : input.type.shape)
      shapes.back().push_back(dim.isNumber() ? dim.value() : sizes.lookup(dim.id()));
  }
  const auto sequence = llvm::find_if(shapes, [](const Tensor::Shape& shape) { return shape.size() > 1; });
  const int64_t length = sequence == shapes.end() ? 1 : (*sequence)[1];

  execute::Feed feed = given_;
  std::mt19937_64 random(recipe.seed);
  for (const auto& [input, shape] : llvm::zip_equal(open_, shapes)) {
    llvm::Expected<Tensor> tensor = generate(*input.value, shape, recipe, length, random);
    if (!tensor)
      return tensor.takeError();
    feed.emplace_back(input.value->name, std::move(*tensor));
  }
  return feed;
}

} // namespace rulec::validate
