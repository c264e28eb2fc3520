#include "tools/verify/pairs.h"

#include "compiler/graph_text/formats.h"
#include "runtime/io/files/files.h"
#include "tools/verify/judge.h"

#include <llvm/Support/JSON.h>

#include <cmath>

namespace rulec::verify {
namespace {

/// A dialect's own format is named after it. Graph text holds any.
const Format& formatOf(const Dialect& dialect) {
  for (const Format* format : modelFormats())
    if (format->extension().drop_front().split('.').first == dialect.name())
      return *format;
  return *llvm::cantFail(findFormat(".graph"));
}

/// JSON has no infinity or NaN, so those are strings.
llvm::json::Value toJson(double number, DType dtype) {
  if (!isFloat(dtype))
    return saturate(number);
  return std::isfinite(number) ? llvm::json::Value(number) : fmt::format("{}", number);
}

std::string describe(const Builder::Built& built, const Instance& instance, const Subject& subject) {
  llvm::json::Array inputs;
  for (const Value* input : built.model->mainGraph().inputs()) {
    const Datum& datum = instance.values[built.ids.at(input)];
    llvm::json::Array elements;
    for (const double number : numbersOf(*datum.data))
      elements.push_back(toJson(number, datum.dtype));
    inputs.push_back(llvm::json::Object{{"name", input->name.ref()},
                                        {"dtype", spelling(datum.dtype)},
                                        {"shape", llvm::json::Array(datum.shape)},
                                        {"elements", std::move(elements)}});
  }
  std::string text;
  llvm::raw_string_ostream(text) << llvm::json::Value(llvm::json::Object{
      {"changes_rounding", subject.info().changesRounding}, {"inputs", std::move(inputs)}});
  return text + "\n";
}

} // namespace

llvm::Expected<bool> writePair(const Instance& instance, const Subject& subject, const std::string& stem) {
  const Format& format = formatOf(subject.dialect);
  const Builder::Built before = *buildModel(instance, subject);
  Builder::Built after = *buildModel(instance, subject);
  if (applyRule(after, subject).kind != Outcome::Agrees ||
      llvm::errorToBool(format.write(*before.model, fmt::format("{}.before{}", stem, format.extension()))))
    return false;
  if (llvm::Error error = format.write(*after.model, fmt::format("{}.after{}", stem, format.extension())))
    return failure("cannot write what rule '{}' makes of '{}': {}", subject.info().name, stem,
                   llvm::toString(std::move(error)));
  if (llvm::Error error = writeFile(stem + ".json", describe(before, instance, subject)))
    return error;
  return true;
}

} // namespace rulec::verify
