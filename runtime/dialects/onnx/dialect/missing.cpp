#include "runtime/dialects/onnx/dialect/missing.h"

#include "runtime/dialects/onnx/dialect/op_pattern.h"

#include <variant>

namespace rulec::onnx_format {
namespace {

using Kind = ArgumentKind;

struct Row {
  llvm::StringLiteral ops;
  llvm::StringLiteral parameters;
  Kind kind;
  /// What describes the versions without the parameter, which need not be its default in the others. Where
  /// there is nothing here, a documented default may still apply.
  std::variant<std::monostate, int, double, DType, const char*> behaviour = {};
};

/// Each parameter that some version of an op has and another lacks. Finding them by building every version
/// would multiply the time to start, so a test checks the list instead.
constexpr Row rows[] = {
    {"ArgMax ArgMin", "select_last_index", Kind::Int, 0},
    {"Attention", "nonpad_kv_seqlen", Kind::Tensor},
    {"AveragePool LpPool MaxPool", "ceil_mode", Kind::Int, 0},
    {"AveragePool LpPool MaxPool", "dilations", Kind::Ints},
    {"BatchNormalization", "spatial", Kind::Int, 1},
    {"BatchNormalization", "training_mode", Kind::Int, 0},
    {"Cast CastLike", "round_mode", Kind::Str, "up"},
    {"Cast CastLike QuantizeLinear", "saturate", Kind::Int, 1},
    {"Constant", "sparse_value", Kind::Opaque},
    {"Constant", "value_float", Kind::Float},
    {"Constant", "value_floats", Kind::Floats},
    {"Constant", "value_int", Kind::Int},
    {"Constant", "value_ints", Kind::Ints},
    {"Constant", "value_string", Kind::Str},
    {"Constant", "value_strings", Kind::Strs},
    {"DepthToSpace", "mode", Kind::Str, "DCR"},
    {"DequantizeLinear QuantizeLinear", "axis", Kind::Int, 1},
    {"DequantizeLinear QuantizeLinear", "block_size", Kind::Int, 0},
    {"DequantizeLinear QuantizeLinear", "output_dtype", Kind::DType, DType::Unknown},
    {"Dropout", "seed", Kind::Int},
    {"Dropout", "training_mode", Kind::Bool},
    {"GRU LSTM RNN", "layout", Kind::Int, 0},
    {"GatherND", "batch_dims", Kind::Int, 0},
    {"MaxPool", "storage_order", Kind::Int, 0},
    {"Pad Resize", "axes", Kind::Ints},
    {"QuantizeLinear", "precision", Kind::DType, DType::Unknown},
    {"Range", "stash_type", Kind::DType, DType::F32},
    {"Reduce*", "noop_with_empty_axes", Kind::Int, 0},
    {"Reshape", "allowzero", Kind::Int, 0},
    {"Resize", "antialias exclude_outside", Kind::Int, 0},
    {"Resize", "coordinate_transformation_mode nearest_mode", Kind::Str},
    {"Resize", "cubic_coeff_a", Kind::Float, -0.75},
    {"Resize", "extrapolation_value", Kind::Float, 0.0},
    {"Resize", "keep_aspect_ratio_policy", Kind::Str, "stretch"},
    {"Resize", "roi", Kind::Floats},
    {"Resize", "sizes", Kind::Ints},
    {"RoiAlign", "coordinate_transformation_mode", Kind::Str, "output_half_pixel"},
    {"Scan", "directions scan_input_axes scan_input_directions scan_output_axes scan_output_directions",
     Kind::Ints},
    {"Scan", "sequence_lens", Kind::Tensor},
    {"ScatterElements ScatterND", "reduction", Kind::Str, "none"},
    {"Shape", "end", Kind::Int},
    {"Shape", "start", Kind::Int, 0},
    {"Slice", "steps", Kind::Ints},
    {"Split", "num_outputs", Kind::Int},
    {"TopK", "largest sorted", Kind::Int, 1},
    {"ai.onnx.ml.LabelEncoder", "classes_strings keys_strings values_strings", Kind::Strs},
    {"ai.onnx.ml.LabelEncoder", "default_float", Kind::Float, -0.0},
    {"ai.onnx.ml.LabelEncoder", "default_tensor keys_tensor values_tensor", Kind::Tensor},
    {"ai.onnx.ml.LabelEncoder", "keys_floats values_floats", Kind::Floats},
    {"ai.onnx.ml.LabelEncoder", "keys_int64s values_int64s", Kind::Ints},
    {"ai.onnx.ml.TreeEnsembleClassifier ai.onnx.ml.TreeEnsembleRegressor",
     "base_values_as_tensor nodes_hitrates_as_tensor nodes_values_as_tensor", Kind::Tensor},
    {"ai.onnx.ml.TreeEnsembleClassifier", "class_weights_as_tensor", Kind::Tensor},
    {"ai.onnx.ml.TreeEnsembleRegressor", "target_weights_as_tensor", Kind::Tensor},
};

std::optional<Word> behaviourOf(const Row& row, Arena& arena) {
  if (const auto* integer = std::get_if<int>(&row.behaviour))
    return toWord<int64_t>(*integer);
  if (const auto* real = std::get_if<double>(&row.behaviour))
    return toWord(*real);
  if (const auto* dtype = std::get_if<DType>(&row.behaviour))
    return toWord(*dtype);
  if (const auto* text = std::get_if<const char*>(&row.behaviour))
    return toWord(Text::copy(arena, *text));
  return std::nullopt;
}

} // namespace

void addMissingParameters(OpSchema& schema, Arena& arena) {
  const llvm::StringRef op = schema.name.str();
  for (const Row& row : rows) {
    if (!isAmong(op, row.ops))
      continue;
    for (const llvm::StringRef name : llvm::split(row.parameters, ' ')) {
      if (schema.find(Name(name)))
        continue;
      Parameter& missing = schema.parameters.emplace_back();
      missing.name = Name(name);
      missing.storage = Storage::Missing;
      missing.kind = row.kind;
      missing.presence = Presence::Optional;
      missing.fixedDefault = behaviourOf(row, arena);
    }
  }
}

} // namespace rulec::onnx_format
