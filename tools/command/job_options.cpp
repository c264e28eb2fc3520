#include "tools/command/job_options.h"

#include "runtime/support/error.h"
#include "tools/command/settings.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec::command {
namespace {

std::optional<int64_t> parseSize(llvm::StringRef text) {
  int64_t size = 0;
  return text.trim().getAsInteger(10, size) || size < 0 ? std::nullopt : std::optional(size);
}

/// Nothing is the shape of a scalar.
std::optional<Tensor::Shape> parseShape(llvm::StringRef text) {
  Tensor::Shape shape;
  if (text.empty())
    return shape;
  for (const llvm::StringRef part : llvm::split(text, ',')) {
    const std::optional<int64_t> size = part.trim() == "_" ? prepare::Sizes::open : parseSize(part);
    if (!size)
      return std::nullopt;
    shape.push_back(*size);
  }
  return shape;
}

llvm::Expected<prepare::Preparation> parsePreparation(const Options& options) {
  prepare::Preparation preparation;
  preparation.freezes = options.freeze;
  preparation.trustsShapes = options.trustShapes;
  if (!options.opset.empty()) {
    preparation.opset = parseSize(options.opset);
    if (!preparation.opset)
      return failure("--opset needs a whole number, not '{}'", options.opset);
  }
  // A name may hold any character, so the last `=` counts.
  for (const llvm::StringRef word : options.dims) {
    const auto [name, text] = word.rsplit('=');
    const std::optional<int64_t> size = parseSize(text);
    if (!size)
      return failure("--dim needs a name and a size, as in 'batch=1', not '{}'", word);
    preparation.sizes.dims.emplace_back(name, *size);
  }
  for (const llvm::StringRef word : options.inputShapes) {
    const auto [name, text] = word.rsplit('=');
    const std::optional<Tensor::Shape> shape = parseShape(text);
    if (!shape || !word.contains('='))
      return failure("--input-shape needs a name and sizes, as in 'x=1,3,224,224', not '{}'", word);
    preparation.sizes.shapes.emplace_back(name, *shape);
  }
  return preparation;
}

} // namespace

llvm::Expected<job::Options> toJobOptions(const Options& options) {
  job::Options request{.limits = options.limits,
                       .output = options.output.str(),
                       .signature = options.signature.str(),
                       .enable = {options.enable.begin(), options.enable.end()},
                       .disable = {options.disable.begin(), options.disable.end()},
                       .validates = options.validate,
                       .inputs = options.inputs.str()};
  if (llvm::Error error = parsePreparation(options).moveInto(request.preparation))
    return error;
  if (llvm::Error error = parseSettings(options).moveInto(request.settings))
    return error;
  if (!options.tolerance.empty())
    if (double& tolerance = request.tolerance.emplace();
        options.tolerance.getAsDouble(tolerance) || !(tolerance >= 0))
      return failure("--tolerance needs a number such as 1e-3, not '{}'", options.tolerance);
  return request;
}

} // namespace rulec::command
