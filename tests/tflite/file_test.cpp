// What survives a rewrite of a file, and which files are refused.

#include "runtime/dialects/tflite/catalog.h"
#include "runtime/io/flatbuffer/codec.h"
#include "tests/command/command_fixture.h"

#include <llvm/Support/Endian.h>

#include <random>

namespace rulec::tflite_format {
namespace {

using llvm::support::endian::read32le;
using llvm::support::endian::write32le;
using testing::ElementsAre;
using testing::HasSubstr;
using Ints = llvm::ArrayRef<int64_t>;

std::string bytesOf(llvm::ArrayRef<int32_t> words) {
  return {reinterpret_cast<const char*>(words.data()), 4 * words.size()};
}

/// Starts as a model of `TANH(TRANSPOSE(x))`, whose TRANSPOSE the shipped rules drop. That frees the tensors,
/// the buffer and the op code before all others, so every later index has to move.
class File : public Command, public testing::WithParamInterface<Flavor> {
protected:
  void SetUp() override {
    Command::SetUp();
    add(root, "buffers", "Buffer");
    const int64_t perm = constant("perm", {2}, {"\0\0\0\0\1\0\0\0", 8});
    const int64_t moved = tensor("moved", {2, 3});
    const int64_t x = tensor("x", {2, 3});
    const int64_t y = tensor("y", {2, 3});
    op("TRANSPOSE", {x, perm}, {moved});
    op("TANH", {moved}, {y});
    connect({x}, {y});
  }

  Table& create(llvm::StringRef kind) { return Table::create(catalog.table(kind), arena); }

  Table& add(Table& owner, const char* field, llvm::StringRef kind) {
    Table& entry = create(kind);
    std::vector<const Table*> entries = owner.tables(field).vec();
    entries.push_back(&entry);
    owner.setTables(field, entries, arena);
    return entry;
  }

  static int64_t last(const Table& owner, const char* field) { return std::ssize(owner.tables(field)) - 1; }

  int64_t buffer(llvm::StringRef bytes) {
    add(root, "buffers", "Buffer").setBytes("data", bytes);
    return last(root, "buffers");
  }

  int64_t tensor(llvm::StringRef name, Ints shape, DType dtype = DType::F32) {
    Table& table = add(*graph, "tensors", "Tensor");
    table.setBytes("name", name);
    table.setIntegers("shape", shape, arena);
    table.setInteger("type", catalog.tensorTypeOf(Type::unranked(dtype)).value_or(0));
    tensors[name] = &table;
    return last(*graph, "tensors");
  }

  int64_t constant(llvm::StringRef name, Ints shape, llvm::StringRef bytes, DType dtype = DType::I32) {
    const int64_t index = tensor(name, shape, dtype);
    tensors[name]->setInteger("buffer", buffer(bytes));
    return index;
  }

  /// A name that is not builtin is a custom code.
  Table& op(llvm::StringRef name, Ints inputs, Ints outputs) {
    const BuiltinOp* builtin = catalog.find(Name(name));
    Table& code = add(root, "operator_codes", "OperatorCode");
    code.setInteger("deprecated_builtin_code", builtin ? builtin->code : catalog.customCode());
    if (!builtin)
      code.setBytes("custom_code", name);
    Table& table = add(*graph, "operators", "Operator");
    table.setInteger("opcode_index", last(root, "operator_codes"));
    table.setIntegers("inputs", inputs, arena);
    table.setIntegers("outputs", outputs, arena);
    return table;
  }

  void connect(Ints inputs, Ints outputs) {
    graph->setIntegers("inputs", inputs, arena);
    graph->setIntegers("outputs", outputs, arena);
  }

  void addMetadata(llvm::StringRef name, llvm::StringRef bytes) {
    Table& entry = add(root, "metadata", "Metadata");
    entry.setBytes("name", name);
    entry.setInteger("buffer", buffer(bytes.copy(arena)));
  }

  void addSignature(int64_t input, int64_t output) {
    Table& signature = add(root, "signature_defs", "SignatureDef");
    add(signature, "inputs", "TensorMap").setInteger("tensor_index", input);
    add(signature, "outputs", "TensorMap").setInteger("tensor_index", output);
  }

  std::string encode() const {
    return llvm::cantFail(flatbuffer::Encoded::of(root, catalog.identifier())).str();
  }

  int apply(llvm::StringRef bytes, llvm::StringRef rules = "builtin") {
    const std::string source = "in." + catalog.name().str();
    write(source, bytes);
    EXPECT_FALSE(llvm::sys::fs::remove(target));
    return runWith({"--apply", rules, source, "-o", target});
  }

  /// The root of the result, whose bytes are left in `written`.
  const Table& rewrite(llvm::StringRef bytes, llvm::StringRef rules = "builtin") {
    if (apply(bytes, rules) != 0)
      throw std::runtime_error(err);
    written = read(target);
    EXPECT_NE(written, bytes);
    return *llvm::cantFail(flatbuffer::decode(written, catalog.table("Model"), arena)).root;
  }

  void expectRefusal(int status) {
    EXPECT_EQ(status, 1);
    EXPECT_EQ(llvm::count(err, '\n'), 1) << err;
    EXPECT_FALSE(llvm::sys::fs::exists(target));
  }

  std::string refusalOf(llvm::StringRef bytes) {
    expectRefusal(apply(bytes));
    return err;
  }

  static const Table& tensorAt(const Table& model, int64_t index, size_t subgraph = 0) {
    return *model.tables("subgraphs")[subgraph]->tables("tensors")[index];
  }
  static llvm::StringRef dataOf(const Table& model, const Table& holder) {
    return model.tables("buffers")[holder.integer("buffer")]->bytes("data");
  }

  std::vector<std::string> opsOf(const Table& model, size_t subgraph = 0) const {
    std::vector<std::string> names;
    for (const Table* table : model.tables("subgraphs")[subgraph]->tables("operators")) {
      const Table& code = *model.tables("operator_codes")[table->integer("opcode_index")];
      const BuiltinOp* builtin = catalog.find(catalog.codeIn(code));
      names.emplace_back(builtin ? builtin->schema.name.str() : code.bytes("custom_code"));
    }
    return names;
  }

  static constexpr int64_t xIndex = 2;
  static constexpr int64_t yIndex = 3;

  Arena arena;
  const Catalog& catalog = Catalog::of(GetParam());
  Table& root = create("Model");
  Table* graph = &add(root, "subgraphs", "SubGraph");
  llvm::StringMap<Table*> tensors;
  std::string target = "out." + catalog.name().str();
  std::string written;
};

INSTANTIATE_TEST_SUITE_P(, File, testing::Values(Flavor::TFLite, Flavor::Circle),
                         [](const auto& flavor) { return nameOf(flavor.param).str(); });

TEST_P(File, ComesBackAsItWasIfNoRuleFires) {
  tensors["perm"]->setInteger("is_variable", 1);
  const std::string bytes = encode() + "and more";
  ASSERT_EQ(apply(bytes), 0) << err;
  EXPECT_EQ(read(target), bytes);
}

TEST_P(File, LosesOnlyWhatTheRewriteFreed) {
  tensor("named by nothing", {1});
  const Table& model = rewrite(encode());
  EXPECT_THAT(opsOf(model), ElementsAre("TANH"));
  EXPECT_EQ(model.tables("operator_codes").size(), 1U);
  EXPECT_EQ(model.tables("buffers").size(), 1U);
  ASSERT_EQ(model.tables("subgraphs")[0]->tables("tensors").size(), 3U);
  EXPECT_EQ(tensorAt(model, 2).bytes("name"), "named by nothing");
}

TEST_P(File, KeepsSignaturesAndMetadata) {
  addSignature(xIndex, yIndex);
  addMetadata("labels", "cat dog");
  root.setBytes("description", "d\xC3\xA9j\xC3\xA0 vu");
  const Table& model = rewrite(encode());
  const Table& signature = *model.tables("signature_defs")[0];
  EXPECT_EQ(tensorAt(model, signature.tables("inputs")[0]->integer("tensor_index")).bytes("name"), "x");
  EXPECT_EQ(tensorAt(model, signature.tables("outputs")[0]->integer("tensor_index")).bytes("name"), "y");
  ASSERT_EQ(model.tables("metadata").size(), 1U);
  EXPECT_EQ(dataOf(model, *model.tables("metadata")[0]), "cat dog");
  EXPECT_EQ(model.bytes("description"), root.bytes("description"));
}

TEST_P(File, RenumbersTheTableOfOrigins) {
  const std::string origins = bytesOf({2, 0, 1, 70, 1, 2, 80, 90});
  addMetadata("ONE_op_table", origins);
  const Table& model = rewrite(encode());
  EXPECT_EQ(dataOf(model, *model.tables("metadata")[0]), bytesOf({1, 0, 2, 80, 90}));
}

TEST_P(File, RenumbersTheTableOfOriginsOverAllSubgraphs) {
  graph = &add(root, "subgraphs", "SubGraph");
  const int64_t a = tensor("a", {2});
  op("TANH", {a}, {tensor("b", {2})});
  connect({a}, {a + 1});
  addMetadata("ONE_op_table", bytesOf({2, 0, 1, 70, 1, 1, 80}));
  const Table& model = rewrite(encode());
  EXPECT_EQ(dataOf(model, *model.tables("metadata")[0]), bytesOf({1, 0, 2, 70, 80}));
}

TEST_P(File, LeavesToTheRuntimeWhatNoLongerFitsItsMemoryPlan) {
  const int64_t z = tensor("z", {2, 3});
  op("Npu", {yIndex}, {z});
  connect({xIndex}, {z});
  // `x` now lives until the TANH, which writes `y` in its place.
  addMetadata("OfflineMemoryAllocation", bytesOf({0, 1, 5, -1, 32, 0, 0, 64}));
  const Table& model = rewrite(encode());
  EXPECT_EQ(dataOf(model, *model.tables("metadata")[0]), bytesOf({0, 1, 3, -1, 0, 64}));
}

TEST_P(File, PlansNoTensorOfANewOp) {
  addMetadata("OfflineMemoryAllocation", bytesOf({0, 1, 4, -1, 32, 0, 32}));
  write("r.rules", "dialect tflite, circle\nrule r { before y = TANH(x); after y = SOFTMAX(x) }");
  const Table& model = rewrite(encode(), "r.rules");
  EXPECT_EQ(dataOf(model, *model.tables("metadata")[0]), bytesOf({0, 1, 4, -1, -1, 0, -1}));
}

TEST_P(File, IsRefusedIfACustomOpWouldLoseItsPlaceInTheMemoryPlan) {
  op("Npu", {1}, {tensor("z", {2, 3})});
  addMetadata("OfflineMemoryAllocation", bytesOf({0, 1, 5, -1, 32, 0, 0, 64}));
  EXPECT_THAT(refusalOf(encode()), HasSubstr("the op custom.Npu relies on where its tensors lie"));
}

TEST_P(File, IsRefusedIfItsMemoryPlanIsOfAnotherModel) {
  addMetadata("OfflineMemoryAllocation", bytesOf({0, 1, 2, 0, 32}));
  EXPECT_THAT(refusalOf(encode()), HasSubstr("it does not list the model's 4 tensors"));
}

TEST_P(File, KeepsUnknownBytesWhereTheyAre) {
  const std::string head = encode();
  const std::string tail("\0\0\0\0\0\0\0\0code", 12);
  EXPECT_THAT(opsOf(rewrite(head + tail)), ElementsAre("TANH"));
  EXPECT_EQ(written.substr(head.size()), tail);

  write("r.rules", "dialect tflite, circle\nrule r { before y = TANH(x); after y = NEG(NEG(LOGISTIC(x))) }");
  expectRefusal(apply(head + tail, "r.rules"));
  EXPECT_THAT(err, HasSubstr("may be referred to by their place"));
}

TEST_P(File, KeepsUnknownBytesBetweenTheBuffersAfterTheFlatBuffer) {
  for (const int64_t offset : {4096, 4104}) {
    Table& outside = add(root, "buffers", "Buffer");
    outside.setInteger("offset", offset);
    outside.setInteger("size", 4);
  }
  std::string bytes = encode();
  bytes.resize(4096);
  const Table& model = rewrite(bytes + "leftcodelast");
  EXPECT_EQ(written.substr(model.tables("buffers")[1]->integer("offset"), 4), "left");
  EXPECT_EQ(written.substr(4100), "codelast");
  EXPECT_EQ(model.tables("buffers")[2]->integer("offset"), 4104);
}

TEST_P(File, KeepsCodeThatAnOpKnowsByItsOffset) {
  op("DISPATCH_OP", {yIndex}, {}).setBytes("custom_options", "bytecode_offset");
  const std::string bytes = encode() + std::string(64, '\0');
  rewrite(bytes);
  EXPECT_EQ(written.size(), bytes.size());
  EXPECT_THAT(refusalOf(encode()), HasSubstr("the bytes from offset 0 on"));
}

TEST_P(File, KeepsTheQuantizationOfAReplacedResult) {
  Table& quantization = create("QuantizationParameters");
  quantization.setWords("scale", {toWord(0.5)}, arena);
  quantization.setWords("min", {toWord(-64.0)}, arena);
  quantization.setIntegers("zero_point", {-3}, arena);
  for (const char* name : {"x", "moved", "y"})
    tensors[name]->setTable("quantization", quantization);
  write("r.rules", "dialect tflite, circle\nrule r { before y = TANH(x); after y = LOGISTIC(x) }");
  const Table& model = rewrite(encode(), "r.rules");
  EXPECT_THAT(opsOf(model), ElementsAre("TRANSPOSE", "LOGISTIC"));
  for (const char* field : {"scale", "min", "zero_point"})
    EXPECT_EQ(tensorAt(model, yIndex).table("quantization")->bytes(field), quantization.bytes(field));
}

TEST_P(File, KeepsCustomOpsEvenIfUnread) {
  op("Beep", {yIndex, -1}, {tensor("unread", {1})}).setBytes("custom_options", "loud");
  const Table& model = rewrite(encode());
  ASSERT_THAT(opsOf(model), ElementsAre("TANH", "Beep"));
  const Table& beep = *model.tables("subgraphs")[0]->tables("operators")[1];
  EXPECT_EQ(beep.bytes("custom_options"), "loud");
  EXPECT_THAT(beep.scalars("inputs").integers(), ElementsAre(1, -1));
}

TEST_P(File, RewritesEverySubgraphAndKeepsABufferThatAnotherNeeds) {
  graph = &add(root, "subgraphs", "SubGraph");
  tensor("shares perm", {2}, DType::I32);
  tensors["shares perm"]->setInteger("buffer", 1);
  const int64_t a = tensor("a", {2}, DType::I32);
  const int64_t b = tensor("b", {2}, DType::I32);
  op("TRANSPOSE", {a, constant("same", {1}, {"\0\0\0\0", 4})}, {b});
  const int64_t sum = tensor("sum", {2}, DType::I32);
  op("ADD", {b, 0}, {sum});
  connect({a}, {sum});
  const Table& model = rewrite(encode());
  EXPECT_THAT(opsOf(model, 0), ElementsAre("TANH"));
  EXPECT_THAT(opsOf(model, 1), ElementsAre("ADD"));
  EXPECT_EQ(dataOf(model, tensorAt(model, 0, 1)), dataOf(root, *tensors["perm"]));
}

TEST_P(File, KeepsTheLastDigitsOfWhatACalledSubgraphReturns) {
  graph = &add(root, "subgraphs", "SubGraph");
  const int64_t a = tensor("a", {2});
  op("TANH", {a}, {tensor("b", {2})});
  connect({a}, {a + 1});
  write("r.rules",
        "dialect tflite, circle\nrule r { changes rounding; before y = TANH(x); after y = SIN(x) }");
  const Table& model = rewrite(encode(), "r.rules");
  EXPECT_THAT(opsOf(model, 0), ElementsAre("TRANSPOSE", "SIN"));
  EXPECT_THAT(opsOf(model, 1), ElementsAre("TANH"));
}

TEST_P(File, MovesTheBytesAfterTheFlatBuffer) {
  const int64_t weights = tensor("weights", {1});
  Table& outside = add(root, "buffers", "Buffer");
  tensors["weights"]->setInteger("buffer", last(root, "buffers"));
  op("Beep", {weights}, {});
  outside.setInteger("offset", 4096);
  outside.setInteger("size", 4);
  std::string bytes = encode();
  bytes.resize(4096);
  const Table& model = rewrite(bytes + "four");
  EXPECT_EQ(written.substr(model.tables("buffers").back()->integer("offset")), "four");
  EXPECT_THAT(refusalOf(bytes + "fou"), HasSubstr("buffer 2: its bytes lie past the end of the file"));
}

TEST_P(File, KeepsAnAppendedZipReadable) {
  const std::string head = encode();
  const std::string member = std::string("PK\3\4").append(26, '\0') + "labels";
  std::string entry = std::string("PK\1\2").append(42, '\0');
  std::string end = std::string("PK\5\6").append(18, '\0');
  write32le(&entry[42], head.size());
  end[8] = end[10] = 1;
  write32le(&end[12], entry.size());
  write32le(&end[16], head.size() + member.size());
  rewrite(head + member + entry + end);
  const size_t directory = read32le(&written[written.size() - end.size() + 16]);
  ASSERT_EQ(written.substr(directory, 4), "PK\1\2");
  EXPECT_EQ(written.substr(read32le(&written[directory + 42]), member.size()), member);
}

TEST_P(File, ASliceMayHaveIndicesOf64Bits) {
  const int64_t zero = constant("zero", {1}, {"\0\0\0\0\0\0\0\0", 8}, DType::I64);
  const int64_t one = constant("one", {1}, {"\1\0\0\0\0\0\0\0", 8}, DType::I64);
  const int64_t batch = tensor("batch", {1});
  const int64_t first = tensor("first", {});
  Table& options = create("StridedSliceOptions");
  options.setInteger("shrink_axis_mask", 1);
  op("STRIDED_SLICE", {batch, zero, one, one}, {first}).setTable("builtin_options", options);
  connect({xIndex, batch}, {yIndex, first});
  EXPECT_THAT(opsOf(rewrite(encode())), ElementsAre("TANH", "RESHAPE"));
}

TEST_P(File, ASizeIsDynamicEvenIfALaterTensorLacksItsSignature) {
  const int64_t rows = tensor("rows", {1, 3});
  tensors["rows"]->setIntegers("shape_signature", {-1, 3}, arena);
  const int64_t bent = tensor("bent", {1, 3});
  const int64_t columns = tensor("columns", {3, 1});
  op("TANH", {rows}, {bent});
  op("TRANSPOSE", {bent, constant("swap", {2}, {"\1\0\0\0\0\0\0\0", 8})}, {columns});
  connect({xIndex, rows}, {yIndex, columns});
  EXPECT_THAT(opsOf(rewrite(encode())), ElementsAre("TANH", "TANH", "TRANSPOSE"));
}

TEST_P(File, ASizeThatDependsOnDataIsUnknownWhateverIsStated) {
  const int64_t mask = tensor("mask", {8}, DType::Bool);
  const int64_t found = tensor("found", {3, 1}, DType::I64);
  const int64_t turned = tensor("turned", {1, 3}, DType::I64);
  op("WHERE", {mask}, {found});
  op("TRANSPOSE", {found, constant("swap", {2}, {"\1\0\0\0\0\0\0\0", 8})}, {turned});
  connect({xIndex, mask}, {yIndex, turned});
  const Table& model = rewrite(encode());
  ASSERT_THAT(opsOf(model), ElementsAre("TANH", "WHERE", "RESHAPE"));
  const int64_t shape = model.tables("subgraphs")[0]->tables("operators")[2]->scalars("inputs")[1];
  EXPECT_EQ(dataOf(model, tensorAt(model, shape)), bytesOf({1, -1}));
}

TEST_P(File, AnInputTakesTheTypeThatARuleGivesIt) {
  const int64_t whole = tensor("whole", {2, 3}, DType::I32);
  const int64_t real = tensor("real", {2, 3});
  op("CAST", {whole}, {real});
  op("Beep", {real}, {});
  connect({whole, xIndex}, {yIndex});
  write(
      "r.rules",
      "dialect tflite, circle\nrule r { changes interface; before y = CAST(x); after replace_input(x, y) }");
  const Table& model = rewrite(encode(), "r.rules");
  EXPECT_EQ(catalog.typeOf(tensorAt(model, whole).integer("type")).dtype, DType::F32);
}

TEST_P(File, IsRefusedAsTextIfAStoredTensorWouldBecomeAnInput) {
  tensors["perm"]->setTable("sparsity", create("SparsityParameters"));
  target = "out.graph";
  EXPECT_THAT(refusalOf(encode()), HasSubstr("cannot hold the stored tensor 'perm'"));
}

TEST_P(File, IsRefusedIfItIsOfAnotherFormat) {
  EXPECT_THAT(refusalOf(""), HasSubstr("it lacks the identifier"));
  EXPECT_THAT(refusalOf(encode().replace(4, 4, GetParam() == Flavor::TFLite ? "CIR0" : "TFL3")),
              HasSubstr("model under the name of"));
}

TEST_P(File, IsRefusedIfAnIndexLeadsNowhere) {
  addSignature(xIndex, 1);
  EXPECT_THAT(refusalOf(encode()), HasSubstr("signature 0: tensor 1 is not among the outputs"));
  Table& stray = op("TANH", {yIndex}, {xIndex});
  EXPECT_THAT(refusalOf(encode()), HasSubstr("subgraph 0: op 2: it writes tensor 2"));
  stray.setIntegers("inputs", {99}, arena);
  EXPECT_THAT(refusalOf(encode()), HasSubstr("subgraph 0: op 2: there is no tensor 99"));
  stray.setInteger("opcode_index", 99);
  EXPECT_THAT(refusalOf(encode()), HasSubstr("subgraph 0: op 2: there is no operator code 99"));
  tensors["y"]->setInteger("buffer", 99);
  EXPECT_THAT(refusalOf(encode()), HasSubstr("subgraph 0: tensor 3: there is no buffer 99"));
}

TEST_P(File, IsRefusedIfItHasAFieldThatCouldNotBeWrittenBack) {
  flatbuffer::TableLayout newer = catalog.table("Buffer");
  flatbuffer::Field& field = newer.fields.emplace_back();
  field.index = newer.fields.size() - 1;
  field.slot = newer.slotCount++;
  Table& strange = Table::create(newer, arena);
  strange.setInteger(field, 1);
  root.setTables("buffers", {&strange}, arena);
  EXPECT_THAT(refusalOf(encode()), HasSubstr("in buffers[0]: field 3 of Buffer is unknown"));
}

TEST_P(File, IsRefusedIfARewriteWouldFalsifyItsMetadata) {
  for (const char* name : {"COMPRESSION_METADATA", "ONE_execution_plan_table", "CIRCLE_TRAINING"}) {
    root.clear("metadata");
    addMetadata(name, "by number");
    EXPECT_THAT(refusalOf(encode()),
                HasSubstr(name + std::string("`, which would be wrong after a rewrite")));
  }
}

TEST_P(File, IsRefusedIfItsVectorsStandForFarMoreThanItsSize) {
  const std::string large(1 << 16, 'x');
  root.setTables("buffers", std::vector(200, root.tables("buffers")[0]), arena);
  buffer(large);
  std::string bytes = encode();
  // Find the list by its length, 201, and point every entry at the last table.
  size_t list = bytes.find(std::string("\xC9\0\0\0", 4)) + 4;
  const size_t shared = list + 800 + read32le(&bytes[list + 800]);
  for (const size_t end = list + 800; list < end; list += 4)
    write32le(&bytes[list], shared - list);
  EXPECT_THAT(refusalOf(bytes), HasSubstr("refer to the same vectors too often"));
}

TEST_P(File, IsRefusedIfCutShort) {
  const std::string bytes = encode();
  const size_t end = llvm::cantFail(flatbuffer::decode(bytes, catalog.table("Model"), arena)).end;
  for (size_t size = 0; size < end; size += 3)
    expectRefusal(apply(bytes.substr(0, size)));
}

TEST_P(File, WithRandomDamageIsRefusedOrGivesAReadableResult) {
  addSignature(xIndex, yIndex);
  addMetadata("ONE_op_table", {"\1\0\0\0\1\0\0\0\1\0\0\0\7\0\0\0", 16});
  const std::string intact = encode();
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  for (int round = 0; round < 400; ++round) {
    std::string bytes = intact;
    const size_t position = random() % bytes.size();
    bytes[position] = static_cast<char>(random() % (round % 2 == 0 ? 8 : 256));
    if (const int status = apply(bytes); status != 0)
      expectRefusal(status);
    else
      EXPECT_EQ(apply(read(target)), 0) << err;
  }
}

} // namespace
} // namespace rulec::tflite_format
