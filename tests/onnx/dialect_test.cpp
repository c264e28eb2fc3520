#include "runtime/dialects/onnx/ops/record.h"
#include "runtime/dialects/onnx/read/claims.h"
#include "runtime/ir/arguments.h"
#include "tests/onnx/models.h"

#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>

#include <thread>

namespace rulec::onnx_format {
namespace {

const OpSchema* schemaAt(llvm::StringRef op, int64_t opset, llvm::StringRef domain = "") {
  return dialect().schemaAt(Name(op), {{{Name(domain), opset}}});
}

const Parameter& parameterOf(llvm::StringRef op, int64_t opset, llvm::StringRef name) {
  return *schemaAt(op, opset)->find(Name(name));
}

TEST(OnnxSchemas, ThreadsShareOneSchema) {
  const OpSchema* seen[4] = {};
  {
    std::vector<std::jthread> threads;
    for (const OpSchema*& schema : seen)
      threads.emplace_back([&schema] { schema = schemaAt("LRN", 13); });
  }
  for (const OpSchema* schema : seen)
    EXPECT_EQ(schema, dialect().versionsOf(Name("LRN")).back());
}

TEST(OnnxSchemas, AnOpsetSelectsAVersion) {
  EXPECT_EQ(schemaAt("Conv", 7)->sinceOpset, 1);
  EXPECT_EQ(schemaAt("Conv", 21)->sinceOpset, 11);
  EXPECT_EQ(dialect().versionsOf(Name("Add")).front()->sinceOpset, 7);
  EXPECT_EQ(schemaAt("ai.onnx.ml.LabelEncoder", 3, "ai.onnx.ml")->sinceOpset, 2);
  EXPECT_NE(schemaAt("ai.onnx.preview.training.Adam", 1, "ai.onnx.preview.training"), nullptr);

  EXPECT_EQ(schemaAt("Gelu", 19), nullptr);
  EXPECT_EQ(schemaAt("Upsample", 10), nullptr);
  EXPECT_EQ(schemaAt("Relu", 6), nullptr);
  EXPECT_EQ(schemaAt("Relu", 1000), nullptr);
  EXPECT_EQ(schemaAt("ai.onnx.ml.LabelEncoder", 21), nullptr);
}

TEST(OnnxSchemas, AllVersionsOfAnOpHaveTheSameParameters) {
  ASSERT_GT(dialect().opNames().size(), 200);
  for (const llvm::StringRef op : dialect().opNames()) {
    const llvm::ArrayRef<const OpSchema*> versions = dialect().versionsOf(Name(op));
    for (const OpSchema* schema : versions) {
      for (const Parameter& parameter : schema->parameters) {
        SCOPED_TRACE(fmt::format("{} of {}-{}", parameter.name, op, schema->sinceOpset));
        bool isReal = false;
        for (const OpSchema* other : versions) {
          const Parameter* same = other->find(parameter.name);
          ASSERT_NE(same, nullptr);
          EXPECT_EQ(same->kind, parameter.kind);
          isReal = isReal || same->storage != Storage::Missing;
        }
        EXPECT_TRUE(isReal);
      }
    }
  }
}

TEST(OnnxRecords, EachDescribesOpsThatExistAndHaveNoOther) {
  size_t count = 0;
  forEachOpRecord([&](llvm::StringRef op, const OpRecord& record) {
    SCOPED_TRACE(op.str());
    ++count;
    EXPECT_EQ(&opRecordOf(Name(op)), &record);
    const llvm::ArrayRef<const OpSchema*> versions = dialect().versionsOf(Name(op));
    EXPECT_EQ(versions.empty(), op.starts_with("com.microsoft."));
    for (const OpSchema* schema : versions) {
      EXPECT_FALSE(record.compute && (record.computeAll || schema->allowsResultCount(2)));
      for (const ParameterNote& note : record.parameters)
        for (const llvm::StringRef name : llvm::split(note.names, ' '))
          EXPECT_EQ(schema->find(Name(name))->kind, note.kind) << name.str();
    }
  });
  EXPECT_GT(count, 150);
}

TEST(OnnxSchemas, DescribeParameters) {
  EXPECT_EQ(parameterOf("ReduceSum", 11, "axes").storage, Storage::Attribute);
  EXPECT_EQ(parameterOf("ReduceSum", 13, "axes").storage, Storage::Operand);
  EXPECT_EQ(parameterOf("Reshape", 13, "allowzero").storage, Storage::Missing);
  EXPECT_EQ(parameterOf("Reshape", 21, "shape").kind, ArgumentKind::Ints);
  EXPECT_EQ(parameterOf("Reshape", 21, "shape").dtypes, DTypeSet{DType::I64});
  EXPECT_EQ(parameterOf("Cast", 21, "to").kind, ArgumentKind::DType);
  EXPECT_EQ(parameterOf("Pad", 10, "constant_value").name, Name("value"));
  EXPECT_TRUE(parameterOf("TopK", 21, "k").isOneElementVector);
  EXPECT_TRUE(parameterOf("Identity", 21, "input").dtypes.contains(DType::Opaque));
  EXPECT_EQ(parameterOf("Clip", 21, "min").dtypeGroup, parameterOf("Clip", 21, "input").dtypeGroup);
  EXPECT_NE(parameterOf("Pow", 21, "X").dtypeGroup, parameterOf("Pow", 21, "Y").dtypeGroup);
  EXPECT_EQ(parameterOf("Loop", 21, "v_initial").dtypeGroup, 0);
  EXPECT_TRUE(schemaAt("Mul", 21)->isCommutative);
  EXPECT_FALSE(schemaAt("Sub", 21)->isCommutative);
  EXPECT_FALSE(schemaAt("RandomUniformLike", 21)->isDeterministic);
}

/// A graph whose statements define `y`.
/// Dims of one name are equal.
std::unique_ptr<Model> loadGraph(llvm::StringRef inputs, llvm::StringRef statements, int opset) {
  std::unique_ptr<Model> model = must(readBytes(
      encode(fmt::format("g ({}) => (y) {{ {} }}", inputs, statements), opset), Limits::defaults()));
  trustClaims(*model);
  inferTypes(*model);
  return model;
}

std::string showArgument(const Node& node, Name name) {
  Arena arena;
  const ArgumentKind kind = node.schema->find(name)->kind;
  const std::optional<Word> word = readArgument(node, name, kind, arena);
  if (!word)
    return "none";
  switch (kind) {
  case ArgumentKind::Ints:
    return fmt::to_string(fromWord<List<int64_t>>(*word).array());
  case ArgumentKind::Float:
    return fmt::to_string(fromWord<double>(*word));
  case ArgumentKind::Bool:
    return fmt::to_string(fromWord<bool>(*word));
  case ArgumentKind::Str:
    return fromWord<Text>(*word).str().str();
  case ArgumentKind::DType:
    return spelling(fromWord<DType>(*word)).str();
  default:
    return fmt::to_string(fromWord<int64_t>(*word));
  }
}

TEST(OnnxSchemas, GiveDefaults) {
  constexpr struct {
    int opset;
    const char* inputs;
    const char* statements;
    const char* argument;
    const char* expected;
  } cases[] = {
      // clang-format off
      {21, "float[2,3,N] x", "y = Transpose(x)", "perm", "[2, 1, 0]"},
      {21, "float[] x", "y = Transpose(x)", "perm", "none"},
      {21, "float[] x, int64[2] s", "y = Slice(x, s, s)", "axes", "[0, 1]"},
      {9, "float[4] x", "y = Slice<starts = [1], ends = [2]>(x)", "steps", "[1]"},
      {21, "float[2,3] x, int64[4] p", "y = Pad(x, p)", "constant_value", "0"},
      {13, "float[] x, int64[4] p", "y = Pad(x, p)", "axes", "[0, 1]"},
      {21, "float[] x, float[8,3,5,7] w", "y = Conv(x, w)", "kernel_shape", "[5, 7]"},
      {21, "float[] x, float[8,3,5] w", "y = Conv(x, w)", "pads", "[0, 0]"},
      {21, "float[] x, float[8,3,5] w", R"(y = Conv<auto_pad = "SAME_UPPER">(x, w))", "pads", "none"},
      {21, "float[] x, float[8,3,5] w", "y = ConvTranspose<output_shape = [9]>(x, w)", "pads", "none"},
      {7, "float[] x", "y = MaxPool<kernel_shape = [2, 2]>(x)", "dilations", "[1, 1]"},
      {13, "float[2,3] x", "y = ReduceMean(x)", "axes", "[0, 1]"},
      {21, "float[2,3] x", "y = ReduceSum<noop_with_empty_axes = 1>(x)", "axes", "none"},
      {21, "float[1,3,1] x", "y = Squeeze(x)", "axes", "[0, 2]"},
      {21, "float[1,N] x", "y = Squeeze(x)", "axes", "none"},
      {13, "float[2,3] x", "y = Shape(x)", "end", "2"},
      {21, "float16[2] x", "y = Clip(x)", "max", "65504"},
      {21, "int8[2] x", "y = Clip(x)", "min", "-128"},
      {21, "int64[2] x", "y = Clip(x)", "max", "none"},
      {13, "float[2,6] x", "y, z = Split<axis = -1>(x)", "split", "[3, 3]"},
      {21, "float[5] x", "y, z = Split<num_outputs = 2>(x)", "split", "none"},
      {21, "float[2] x", "y = Dropout(x)", "ratio", "0.5"},
      {10, "float[2] x", "y = Dropout(x)", "training_mode", "false"},
      {21, "float[2,2] x", "y = Trilu(x)", "k", "0"},
      {21, "float[2] x", "y = Cast<to = 10>(x)", "to", "f16"},
      {10, "float[2] x, float[1] s", "y = Resize(x, s)", "coordinate_transformation_mode", "none"},
      {10, "float[] x, float[] r, int64[] i", "y = RoiAlign(x, r, i)", "coordinate_transformation_mode",
       "output_half_pixel"},
      // clang-format on
  };
  for (const auto& row : cases) {
    const std::unique_ptr<Model> model = loadGraph(row.inputs, row.statements, row.opset);
    EXPECT_EQ(showArgument(*valueNamed(*model, "y").producer(), Name(row.argument)), row.expected)
        << row.statements;
  }
}

TEST(OnnxInference, GivesSoundTypes) {
  constexpr struct {
    int opset;
    const char* inputs;
    const char* statements;
    const char* expected;
  } cases[] = {
      // clang-format off
      {21, "float[N,3,8] x, float[4,3,3] w", "y = Conv(x, w)", "f32[N, 4, 6]"},
      {21, "float[N,6] x", "s = Constant<value_ints = [0, 2, 3]>() y = Reshape(x, s)", "f32[N, 2, 3]"},
      {21, "", "y = Constant<value_float = 1.5>()", "f32[]"},
      {21, "", R"(y = Constant<value_strings = ["a", ""]>())", "string[2]"},
      {21, R"(float[-1,"?",""] x)", "y = Relu(x)", "f32[_, _, _]"},
      {21, "float[N,N,N,N] a, float[N,M,?,1] b", "y = Add(a, b)", "f32[N, _, _, N]"},
      {12, "float[N,N,N,1] a, float[M,3,1] b", "y = LessOrEqual(a, b)", "bool[N, _, 3, 1]"},
      {13, "float[N,2,3,4] x", "y = MeanVarianceNormalization(x)", "f32[N, 2, 3, 4]"},
      {21, "float[2] x, int64 i", "s = SequenceConstruct(x) t = Identity(s) y = SequenceAt(t, i)", "f32"},
      {21, "", "o = Optional<type = int32[2]>() y = OptionalGetElement(o)", "i32"},
      // Sizes that are computed.
      {21, "float[N,M] x", "y = Concat<axis = 1>(x, x)", "f32[N, 2 * M]"},
      {21, "float[N,M] x", "s = Constant<value_ints = [-1]>() y = Reshape(x, s)", "f32[M * N]"},
      {21, "float[N,M] x, float[M,N] z", "s = Shape(z) y = Reshape<allowzero = 1>(x, s)", "f32[M, N]"},
      {21, "float[N,M] x, float[M,N] z", "s = Shape(z) y = Reshape(x, s)", "f32[_, _]"},
      {21, "float[N,M] x", "f = Flatten<axis = 2>(x) s = Shape(x) y = Reshape(f, s)", "f32[N, _]"},
      {21, "float[N,M] x", "f = Flatten<axis = 2>(x) s = Shape(x) y = Reshape(f, s) "
       "t = Constant<value_ints = [0, -1]>() r = Reshape(x, t) u = Neg(r)", "f32[N, M]"},
      {21, "float[1,1,H] x, float[1,1,3] w", "y = Conv<strides = [2], pads = [1, 1]>(x, w)", "f32[1, 1, div(H + 1, 2)]"},
      {21, "float[N] x, float[64] w", "a = Constant<value_ints = [0]>() s = Shape(x) t = Slice(w, a, s) y = Add(t, x)", "f32[N]"},
      {21, "float[5] x", "a = Constant<value_ints = [0]>() b = Constant<value_ints = [9223372036854775807]>() y = Slice(x, a, b, a, b)", "f32[1]"},
      // An operand of unknown dtype.
      {21, "float[2] x", "u = mine.Op(x) y = Cast<to = 7>(u)", "i64"},
      {21, "float[2] x", "u = mine.Op(x) s = Constant<value_ints = [2, 1]>() y = Reshape(u, s)", "_[2, 1]"},
      // Where ONNX's own answer is wrong, or not that of ONNX Runtime.
      {21, "float[1,1,5] x", "y = MaxPool<kernel_shape = [2], strides = [2], ceil_mode = 1>(x)", "f32[1, 1, 3]"},
      {21, "float[1,1,2] x", "y = MaxPool<kernel_shape = [1], strides = [2], ceil_mode = 1>(x)", "f32[1, 1, _]"},
      {21, "float[1,1,8] x", R"(y = MaxPool<kernel_shape = [3], dilations = [2], auto_pad = "SAME_UPPER">(x))",
       "f32[1, 1, _]"},
      {10, "float[N,M] x", "a = Constant<value = int64[1] {1}>() y = Slice(x, a, a, a)", "f32[N, 0]"},
      {21, "float[4,4] x, int64[] a", "s = Constant<value_ints = [1]>() y = Slice(x, s, s, a)", "f32[_, _]"},
      {21, "float[2,3] x", "s = Constant<value_ints = [0, 3]>() y = Reshape<allowzero = 2>(x, s)", "f32[_, 3]"},
      {21, "float[2,3] x", "s = Constant<value_ints = [-1, 2]>() y = Reshape<allowzero = 2>(x, s)", "f32[3, 2]"},
      {9, "float[2] x", "y = Unsqueeze<axes = [-1]>(x)", "f32[2, 1]"},
      {21, "float[10] x", R"(s = Constant<value_floats = [0.7]>() y = Resize(x, "", s))", "f32[_]"},
      {21, "float[10] x", R"(s = Constant<value_floats = [0.5]>() y = Resize(x, "", s))", "f32[5]"},
      {23, "float[1,4,8] q, float[1,4,N] v", "y = Attention<q_num_heads = 2, kv_num_heads = 2>(q, q, v)", "f32"},
      {21, "int64[4000000000] s", "y = ConstantOfShape(s)", "f32"},
      // Control flow.
      {21, "bool c, float[N,2] a, float[N,3] b",
       "y = If(c) <then_branch = t () => (p) { p = Relu(a) }, else_branch = e () => (q) { q = Relu(b) }>", "f32[N, _]"},
      {21, "int64 n, float[2] x",
       R"(y = Loop(n, "", x) <body = b (int64 i, bool c, float[2] v) => (bool d, float[2] w) {
            d = Identity(c) w = Concat<axis = 0>(v, v) }>)", "f32[_]"},
      {21, "float[3] s, float[3,N] x",
       R"(last, y = Scan(s, x) <num_scan_inputs = 1, scan_input_axes = [1], body = b (t, e) => (u, o) {
            u = Add(t, e) o = Relu(e) }>)", "f32[_, 3]"},
      // clang-format on
  };
  for (const auto& row : cases) {
    const std::unique_ptr<Model> model = loadGraph(row.inputs, row.statements, row.opset);
    EXPECT_EQ(toString(valueNamed(*model, "y").type, model->dims()), row.expected) << row.statements;
  }
}

TEST(OnnxInference, KeepsExpressions) {
  const std::unique_ptr<Model> model = loadGraph("float[N,3] x", "y = Transpose(x)", 21);
  DimTable& dims = model->dims();
  const Dim twice = dims.multiply(dims.symbol("N"), Dim::number(2));
  valueNamed(*model, "x").type = Type::ranked(DType::F32, {twice, Dim::number(3)}, dims);
  inferTypes(*model);
  EXPECT_EQ(valueNamed(*model, "y").type.shape[1], twice);
}

TEST(OnnxInference, BelievesDeclaredSizesOnlyOnTrustAndForUnknownOps) {
  const std::unique_ptr<Model> model = load(encode(
      "g (float[N,3] x) => (float[1,3] stale) <float[N,7] custom> { stale = Relu(x) custom = mine.Op(x) }"));
  EXPECT_EQ(toString(valueNamed(*model, "custom").type, model->dims()), "f32");
  trustClaims(*model);
  inferTypes(*model);
  EXPECT_EQ(toString(valueNamed(*model, "stale").type, model->dims()), "f32[N, 3]");
  EXPECT_EQ(toString(valueNamed(*model, "custom").type, model->dims()), "f32[N, 7]");
}

TEST(OnnxInference, RejectsInvalidNodes) {
  constexpr struct {
    int opset;
    const char* inputs;
    const char* statements;
    const char* expected;
  } cases[] = {
      // clang-format off
      {21, "float[2] a, float[3] b", "y = Add(a, b)", "Incompatible dimensions"},
      {21, "float[2] a", R"(y = Concat<axis = 0>(a, "", a))", "operand 2 of Concat cannot be left out"},
      {21, "float[2] a", "y = Transpose<perm = 0>(a)", "the attribute 'perm' of Transpose has the wrong type"},
      {21, "float[2] a", "y = ReduceSum<axes = [0]>(a)", "ReduceSum has no attribute 'axes' in this opset"},
      {12, "float[2] a, float[3] b", "y = LessOrEqual(a, b)", "the shapes of its operands do not broadcast"},
      {21, "float[4] a", "y, z = Split<num_outputs = 3>(a)", "'num_outputs' must be the number of results, 2"},
      // ONNX would crash on these.
      {23, "float[1,4,8] q", "y = Attention<q_num_heads = 2, kv_num_heads = 0>(q, q, q)",
       "'kv_num_heads' must be from 1 to 2147483647, not 0"},
      {7, "float[1,4,2,2] x", "y = DepthToSpace<blocksize = 4294967296>(x)",
       "'blocksize' must be from 1 to 2147483647, not 4294967296"},
      {21, "float[2] a, float[2,2] b", R"(y = Einsum<equation = "...i,...->">(a, b))",
       "each ellipsis must stand for the same number of axes"},
      {12, "float[2,2] x, int64[1] i", "y = GatherND<batch_dims = -2>(x, i)",
       "'batch_dims' must be from 0 to 2147483647, not -2"},
      {21, "float[2] x", "y, m = LayerNormalization<axis = 4294967295>(x, x)",
       "'axis' must be from -1 to 1, not 4294967295"},
      {9, "float[2] x", "d = Constant<value = float[0] {}>() y = OneHot(x, d, x)", "'depth' must have one element"},
      {21, "float[2] x", "s = Constant<value_int = 0>() y = SplitToSequence(x, s)", "a scalar 'split' must be positive"},
      // clang-format on
  };
  for (const auto& row : cases) {
    const std::unique_ptr<Model> model = loadGraph(row.inputs, row.statements, row.opset);
    EXPECT_EQ(messageOf(inferNode(*valueNamed(*model, "y").producer())), row.expected);
  }
}

TEST(OnnxFunctions, CallsHaveNamesOfTheirOwnAndNoSchema) {
  const std::unique_ptr<Model> model = load(encode(R"(
    g (float[2] x) => (c) { a = Relu(x) b = mine.F:one(a) c = mine.F:two<k = 0>(b) }
    <domain: "", opset_import: ["" : 21]> Relu (p) => (q) { q = Neg(p) }
    <domain: "mine", overload: "one", opset_import: ["" : 21]> F (p) => (q) { q = Neg(p) }
    <domain: "mine", overload: "two", opset_import: ["" : 21]> F <k> (p) => (r) { r = Constant<value_int: int = @k>() })"));
  for (const auto& [value, op] : {std::pair("a", "Relu:"), {"b", "mine.F:one"}, {"c", "mine.F:two"}}) {
    EXPECT_EQ(valueNamed(*model, value).producer()->op().str(), op);
    EXPECT_EQ(valueNamed(*model, value).producer()->schema, nullptr);
  }
  EXPECT_EQ(valueNamed(*model, "r").constant, nullptr);
  EXPECT_EQ(valueNamed(*model, "r").producer()->attributes().front().kind, ArgumentKind::Opaque);
}

} // namespace
} // namespace rulec::onnx_format
