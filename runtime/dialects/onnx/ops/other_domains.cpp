// Ops outside the default domain. Those of ONNX Runtime are declared by their bodies, and only their
// influence is here.
#include "runtime/dialects/onnx/ops/support/family.h"
#include "runtime/ir/layer_influence.h"

namespace rulec::onnx_format {
namespace {

constexpr ParameterNotes labelEncoderParameters = {
    note("classes_strings keys_strings values_strings", Kind::Strs),
    note("default_float", Kind::Float).whereMissing(-0.0),
    note("default_tensor keys_tensor values_tensor", Kind::Tensor),
    note("keys_floats values_floats", Kind::Floats),
    note("keys_int64s values_int64s", Kind::Ints),
};

constexpr ParameterNote treeTensorsNote =
    note("base_values_as_tensor nodes_hitrates_as_tensor nodes_values_as_tensor", Kind::Tensor);

} // namespace

llvm::ArrayRef<OpRecord> otherDomainOps() {
  static constexpr OpRecord records[] = {
      {.ops = "ai.onnx.ml.Binarizer ai.onnx.ml.OneHotEncoder ai.onnx.ml.TreeEnsemble",
       .influence = influence::jump},
      {.ops = "ai.onnx.ml.LabelEncoder", .parameters = labelEncoderParameters, .influence = influence::jump},
      {.ops = "ai.onnx.ml.TreeEnsembleClassifier",
       .parameters = {treeTensorsNote, note("class_weights_as_tensor", Kind::Tensor)},
       .influence = influence::jump},
      {.ops = "ai.onnx.ml.TreeEnsembleRegressor",
       .parameters = {treeTensorsNote, note("target_weights_as_tensor", Kind::Tensor)},
       .influence = influence::jump},

      {.ops = "com.microsoft.QuantizeLinear", .influence = influence::jump},
      {.ops = "com.microsoft.DynamicQuantizeMatMul com.microsoft.DynamicQuantizeLSTM",
       .influence = positional<Jumps, Lost>},
      {.ops = "com.microsoft.FusedMatMul", .influence = influence::matrixProduct},
      {.ops = "com.microsoft.MatMulNBits", .influence = positional<Weighted>},
  };
  return records;
}

} // namespace rulec::onnx_format
