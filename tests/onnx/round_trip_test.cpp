#include "tests/onnx/protos.h"

#include <gmock/gmock.h>
#include <llvm/Support/FileSystem.h>
#include <onnx/checker.h>

namespace rulec::onnx_format {
namespace {

using testing::ElementsAre;

onnx::ModelProto rewritten(Model& model) {
  model.isModified = true;
  return decode(must(writeBytes(model)));
}

onnx::ModelProto checked(Model& model) {
  onnx::ModelProto proto = rewritten(model);
  onnx::checker::check_model(proto, /*full_check=*/true);
  return proto;
}

/// Protobuf writes two messages alike exactly if all their fields, unknown ones too, are equal.
void expectSurvives(const onnx::ModelProto& proto) {
  const std::string bytes = proto.SerializeAsString();
  // Without inference, whose types would be written too.
  EXPECT_EQ(rewritten(*must(readBytes(bytes, Limits::defaults()))).SerializeAsString(), bytes);
}

template <typename Protos> std::vector<std::string> namesOf(const Protos& protos) {
  std::vector<std::string> names;
  for (const auto& proto : protos)
    names.push_back(proto.name());
  return names;
}

/// Does to `old` what the engine does to the result of a rule.
void replace(Value& old, Node& node) {
  Node& producer = *old.producer();
  producer.graph()->insertBefore(producer, node);
  node.origin = &producer;
  node.result()->name = old.name;
  node.result()->record = old.record;
  while (old.useCount() > 0)
    old.uses().begin()->set(node.result());
  producer.graph()->erase(producer);
}

void replaceWithOne(Model& model, llvm::StringRef name) {
  Value& old = valueNamed(model, name);
  replace(old,
          model.createConstant(*old.producer()->graph(), Tensor::copy(DType::F32, {1}, {"\0\0\x80\x3f", 4})));
}

Node& createOp(Graph& graph, llvm::StringRef op, llvm::ArrayRef<Value*> operands,
               llvm::ArrayRef<Attribute> attributes = {}) {
  return graph.model().createOp(graph, Name(op), graph.model().schemaFor(graph, Name(op)), operands,
                                attributes, 1);
}

TEST(OnnxRoundTrip, KeepsEveryTrapInBothFormats) {
  size_t count = 0;
  std::error_code code;
  for (llvm::sys::fs::directory_iterator file(RULEC_SOURCE_DIR "/tests/traps", code), end;
       file != end && !code; file.increment(code)) {
    if (!llvm::StringRef(file->path()).ends_with(".onnxtxt"))
      continue;
    SCOPED_TRACE(file->path());
    const std::string bytes = must(writeBytes(*must(textFormat().read(file->path(), Limits::defaults()))));
    expectSurvives(decode(bytes));
    EXPECT_EQ(
        load(must(parseText(must(printText(bytes, Limits::defaults())), Limits::defaults())))->opCount(),
        load(bytes)->opCount());
    ++count;
  }
  EXPECT_GT(count, 50);
}

TEST(OnnxRoundTrip, KeepsWhatTheIrDoesNotModel) {
  onnx::ModelProto proto = decode(encode(R"(
    g (float[N,2] x, float[2] bias = {1, 2}) => (float[N,2] y, float[N,2] y)
    <float16[2] w = {1, 2}, string[2] s = {"a", ""}, int4[3] packed = {33, 3}, float[N,2] t> {
      [first] t, "" = Dropout(x, "", "")
      "", u, "" = Split<num_outputs = 3>(t)
      y, "" = mine.F<type = float[2], list: ints = [], t = int64[1] {-5}>(t, "", bias, "")
    }
    <domain: "mine", opset_import: ["" : 21]>
    F <k, alpha: float = 0.5> (p) => (q) <float[2] r> { r = Elu<alpha: float = @alpha>(p) q = Neg(r) })"));
  const auto annotate = [](auto& message) {
    message.set_doc_string("doc");
    addEntry(*message.mutable_metadata_props(), "key", "value");
    *message.mutable_unknown_fields() = "\xf8\x07\x2a";
  };
  onnx::GraphProto& graph = *proto.mutable_graph();
  annotate(proto);
  annotate(graph);
  annotate(*graph.mutable_node(0));
  annotate(*graph.mutable_input(0));
  annotate(*graph.mutable_output(1));
  annotate(*graph.mutable_value_info(0));
  annotate(*graph.mutable_initializer(1));
  annotate(*graph.mutable_node(2)->mutable_attribute(2)->mutable_t());
  annotate(*proto.mutable_functions(0));
  proto.add_configuration()->set_name("two devices");
  graph.mutable_node(0)->add_device_configurations()->add_sharding_spec()->set_tensor_name("x");
  onnx::SparseTensorProto& sparse = *graph.add_sparse_initializer();
  sparse.add_dims(4);
  sparse.mutable_values()->set_name("sparse");
  sparse.mutable_values()->set_data_type(onnx::TensorProto::FLOAT);
  graph.mutable_node(2)->set_input(1, "sparse");
  graph.add_quantization_annotation()->set_tensor_name("t");
  addEntry(*graph.mutable_quantization_annotation(0)->mutable_quant_parameter_tensor_names(), "SCALE_TENSOR",
           "w");
  expectSurvives(proto);

  const std::unique_ptr<Model> model = load(proto.SerializeAsString());
  EXPECT_EQ(valueNamed(*model, "t").producer()->results().size(), 1);
  EXPECT_EQ(valueNamed(*model, "u").producer()->results().size(), 3);
  EXPECT_EQ(valueNamed(*model, "bias").constant, nullptr);
  EXPECT_EQ(valueNamed(*model, "packed").constant->bytes(), "\x21\x03");
  EXPECT_FALSE(dialect().recordsAgree(valueNamed(*model, "t"), valueNamed(*model, "x")));
  EXPECT_TRUE(dialect().recordsAgree(valueNamed(*model, "u"), valueNamed(*model, "x")));

  model->mainGraph().erase(*valueNamed(*model, "w").producer());
  valueNamed(*model, "x").name = "renamed";
  const onnx::GraphProto after = rewritten(*model).graph();
  EXPECT_THAT(namesOf(after.initializer()), ElementsAre("bias", "w", "s", "packed"));
  EXPECT_EQ(after.node(0).device_configurations(0).sharding_spec(0).tensor_name(), "renamed");
}

TEST(OnnxRoundTrip, WeightsAreViewsOfTheFile) {
  onnx::ModelProto proto = decode(encode("g () => (a, b) <float[2] a = {1, 2}, uint8[0] b = {}> {}"));
  proto.mutable_graph()->mutable_initializer(1)->set_dims(0, 3);
  proto.mutable_graph()->mutable_initializer(1)->set_raw_data("abc");
  const std::string bytes = proto.SerializeAsString();
  const std::unique_ptr<Model> model =
      must(readBytes(llvm::MemoryBuffer::getMemBuffer(bytes), Limits::defaults()));
  for (const char* name : {"a", "b"}) {
    const llvm::StringRef elements = valueNamed(*model, name).constant->bytes();
    EXPECT_EQ(elements.data(), bytes.data() + bytes.find(elements.str()));
  }
}

TEST(OnnxRoundTrip, SortsNodesAlsoByWhatSubgraphsRead) {
  const std::unique_ptr<Model> model = load(encode(R"(g (bool c, float[2] x) => (float[2] y) {
    [choose] y = If(c) <then_branch = t () => (p) { p = Relu(b) }, else_branch = e () => (q) { q = Relu(x) }>
    [unread] u = Neg(x)
    [second] b = Neg(a)
    [first] a = Neg(x) })"));
  EXPECT_THAT(namesOf(checked(*model).graph().node()), ElementsAre("first", "second", "choose", "unread"));
}

TEST(OnnxRoundTrip, SortsALongChainWithoutRecursing) {
  std::string statements;
  for (int i = 100'000; i > 0; --i)
    statements += fmt::format("v{} = Neg(v{}) ", i, i - 1);
  const std::unique_ptr<Model> model =
      must(readBytes(encode("g (float v0) => () {" + statements + "}"), Limits::defaults()));
  EXPECT_EQ(model->mainGraph().outputs().previous()->result()->name, "v100000");
}

TEST(OnnxWriter, StoresNewConstantsWhereTheyMayBe) {
  const std::unique_ptr<Model> old = load(encode(R"(g (float[1] w = {2}, bool c) => (float[1] y) {
    k = Neg(w)
    y = If(c) <then_branch = t () => (float[1] p) { p = Neg(k) }, else_branch = e () => (float[1] q) { q = Neg(k) }> })",
                                                 8, 3));
  EXPECT_NE(valueNamed(*old, "w").constant, nullptr);
  replaceWithOne(*old, "k");
  replaceWithOne(*old, "p");
  const onnx::GraphProto graph = checked(*old).graph();
  EXPECT_THAT(namesOf(graph.input()), ElementsAre("w", "c", "k"));
  EXPECT_EQ(graph.node(0).attribute(0).g().node(0).op_type(), "Constant");

  const std::unique_ptr<Model> calling = load(encode(R"(g (float[1] x) => (float[1] y) { y = mine.F(x) }
    <domain: "mine", opset_import: ["" : 21]> F (p) => (q) { k = Neg(p) q = Add(p, k) })"));
  replaceWithOne(*calling, "k");
  EXPECT_EQ(checked(*calling).functions(0).node(0).op_type(), "Constant");
}

TEST(OnnxWriter, GivesANewNodeItsOriginsMetadataAndAFreeName) {
  onnx::ModelProto proto = decode(encode("g (float[2] x) => (float[2] y) <float[2] dead, float[2] t> { dead "
                                         "= Neg(x) t = Neg(x) [n] y = Neg(t) }"));
  addEntry(*proto.mutable_graph()->mutable_node(1)->mutable_metadata_props(), "source", "model.py:3");
  const std::unique_ptr<Model> model = load(proto.SerializeAsString());
  Node& cast = createOp(model->mainGraph(), "Cast", &valueNamed(*model, "x"),
                        Attribute{Name("to"), ArgumentKind::DType, toWord(DType::F32)});
  cast.name = "n";
  replace(valueNamed(*model, "t"), cast);
  model->mainGraph().erase(*valueNamed(*model, "dead").producer());

  const onnx::GraphProto graph = checked(*model).graph();
  EXPECT_THAT(namesOf(graph.node()), ElementsAre("n_1", "n"));
  EXPECT_EQ(graph.node(0).metadata_props(0).value(), "model.py:3");
  EXPECT_THAT(namesOf(graph.value_info()), ElementsAre("t"));
}

TEST(OnnxWriter, RefusesANewNodeThatAFunctionWouldCapture) {
  const std::unique_ptr<Model> model = load(encode(R"(g (float[2] x) => (float[2] y) { y = Abs(x) }
    <domain: "", opset_import: ["" : 21]> Relu (p) => (q) { q = Neg(p) })"));
  replace(valueNamed(*model, "y"), createOp(model->mainGraph(), "Relu", &valueNamed(*model, "x")));
  model->isModified = true;
  EXPECT_EQ(messageOf(writeBytes(*model)),
            "cannot write a new Relu node, because the model has a function of that name");
}

TEST(OnnxWriter, CompletesAModelFromAnotherFormat) {
  Model model(dialect(), Limits::defaults());
  Graph& graph = model.addGraph({{{Name(), 17}}});
  Value* x = graph.addInput("x", Type::ranked(DType::F32, {model.dims().symbol("N")}, model.dims()));
  Node& relu = createOp(graph, "Relu", x);
  graph.append(relu);
  graph.setOutputs({relu.result(), relu.result(), x});

  const onnx::ModelProto proto = checked(model);
  EXPECT_EQ(proto.ir_version(), 8);
  EXPECT_THAT(namesOf(proto.graph().output()), ElementsAre("Relu", "Relu_Identity", "x"));
  EXPECT_EQ(proto.graph().output(1).type().tensor_type().shape().dim(0).dim_param(), "N");

  x->type = {};
  EXPECT_EQ(messageOf(writeBytes(model)), "ONNX needs the dtype of the input \"x\"");
}

TEST(OnnxText, PrintsNumbersExactly) {
  const std::string text = must(printText(encode(R"(g (float[2] x) => (float[2] y)
    <float[2] f = {0.1, 1.0000001}, float16[1] h = {15360}, int8[1] i = {-3}, string[1] s = {"..."}> {
      y = Elu<alpha = 2.0>(x) })"),
                                          Limits::defaults()));
  for (const char* part : {"{0.1,1.0000001}", "{15360}", "{-3}", "{\"...\"}", "alpha: float = 2.0"})
    EXPECT_THAT(text, testing::HasSubstr(part));
  EXPECT_THAT(must(printText(encode("g () => (d) <double d = {0.1234567890123456}> {}"), Limits::defaults())),
              testing::HasSubstr("0.1234567890123456"));
}

TEST(OnnxText, KeepsInCommentsWhatTheSyntaxHasNoPlaceFor) {
  onnx::ModelProto proto = decode(encode(R"(g (float[2] x, bool c) => (float[2] y) <float[2] w = {1, 2}> {
    y = If(c) <then_branch = a () => (float[2] p) { p = Add(x, w) },
               else_branch = b () => (float[2] q) { q = Neg(x) }> })"));
  const std::string awkward = "a \"quote\": # \\22 \\\n\xff";
  onnx::GraphProto& graph = *proto.mutable_graph();
  graph.set_doc_string(awkward);
  addEntry(*graph.mutable_initializer(0)->mutable_metadata_props(), awkward, "");
  onnx::TypeProto& type = *graph.mutable_input(0)->mutable_type();
  type.set_denotation("IMAGE");
  type.mutable_tensor_type()->mutable_shape()->mutable_dim(0)->set_denotation("DATA_BATCH");
  onnx::NodeProto& inner = *graph.mutable_node(0)->mutable_attribute(1)->mutable_g()->mutable_node(0);
  inner.set_doc_string("negates");
  addEntry(*inner.mutable_metadata_props(), "source", "net.py:12");
  addEntry(*inner.mutable_metadata_props(), "scope", "head");

  const onnx::ModelProto back = decode(
      must(parseText(must(printText(proto.SerializeAsString(), Limits::defaults())), Limits::defaults())));
  EXPECT_EQ(back.graph().SerializeAsString(), graph.SerializeAsString());
}

TEST(OnnxText, RefusesWhatItWouldLose) {
  onnx::ModelProto proto = decode(encode("g () => (w) <float[1] w = {1}> {}"));
  onnx::TensorProto& weight = *proto.mutable_graph()->mutable_initializer(0);
  weight.set_float_data(0, llvm::bit_cast<float>(0x7fc0'0001));
  EXPECT_EQ(messageOf(printText(proto.SerializeAsString(), Limits::defaults())),
            "ONNX's text syntax cannot hold the initializer \"w\", so write the model as .onnx");
  proto.mutable_graph()->add_quantization_annotation();
  EXPECT_EQ(messageOf(printText(proto.SerializeAsString(), Limits::defaults())),
            "ONNX's text syntax cannot hold quantization annotations, so write the model as .onnx");
}

} // namespace
} // namespace rulec::onnx_format
