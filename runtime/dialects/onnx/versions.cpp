#include "runtime/dialects/onnx/versions.h"

#include "runtime/dialects/onnx/dialect/catalog.h"
#include "runtime/dialects/onnx/records.h"
#include "runtime/support/error.h"

namespace rulec::onnx_format {

int64_t irVersionFor(const Opsets& opsets) {
  struct Release {
    int64_t irVersion;
    int64_t opset;
    int64_t mlOpset;
  };
  constexpr int64_t none = INT64_MAX;
  constexpr Release releases[] = {{13, 25, none}, {12, 24, none}, {11, 23, none}, {10, 21, 5},  {9, 19, 4},
                                  {8, 15, 3},     {7, 12, none},  {6, 11, 2},     {5, 10, none}};
  for (const Release& release : releases)
    if (opsets.versionOf(Name()) >= release.opset || opsets.versionOf(Name("ai.onnx.ml")) >= release.mlOpset)
      return release.irVersion;
  return irVersionWithPlainInitializers;
}

llvm::Error checkOpsetExists(int64_t opset) {
  const int64_t newest = supportedOpsets(Name())->newest;
  if (opset < oldestOpset || opset > newest)
    return failure("the opset must be from {} to {}, not {}", oldestOpset, newest, opset);
  return llvm::Error::success();
}

} // namespace rulec::onnx_format
