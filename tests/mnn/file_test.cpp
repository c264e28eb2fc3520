#include "runtime/dialects/mnn/catalog.h"
#include "runtime/dialects/mnn/mnn.h"
#include "runtime/io/files/files.h"
#include "runtime/io/flatbuffer/codec.h"
#include "runtime/ir/inference.h"

#include <gmock/gmock.h>
#include <llvm/Support/FileSystem.h>

#include <random>

namespace rulec::mnn_format {
namespace {

namespace fs = llvm::sys::fs;
using testing::HasSubstr;

/// Starts from `y = ReLU(x)`, in an empty folder.
class MnnFile : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_FALSE(fs::createUniqueDirectory("rulec mnn", folder_));
    net.setStrings("tensorName", {"x", "y"}, arena);
    net.setTables("oplists", {&input, &relu}, arena);
    input.setTable("main", create("Input"));
  }
  void TearDown() override { EXPECT_FALSE(fs::remove_directories(folder_)); }

  Table& create(llvm::StringRef table) { return Table::create(layoutOf(table), arena); }
  Table& createOp(llvm::StringRef type, llvm::ArrayRef<int64_t> inputs, llvm::ArrayRef<int64_t> outputs) {
    Table& op = create("Op");
    setMember(op, "type", type);
    op.setIntegers("inputIndexes", inputs, arena);
    op.setIntegers("outputIndexes", outputs, arena);
    return op;
  }

  std::string path(llvm::StringRef name) const { return (folder_ + "/" + name).str(); }
  std::string contents(llvm::StringRef name) const {
    return llvm::cantFail(mapFile(path(name)))->getBuffer().str();
  }
  std::string bytes() const { return llvm::cantFail(flatbuffer::Encoded::of(net, "")).str(); }

  llvm::Expected<std::unique_ptr<Model>> read(llvm::StringRef file) const {
    // Replacing a file waits for the disk.
    std::ignore = fs::remove(path("in.mnn"));
    llvm::cantFail(writeFile(path("in.mnn"), file));
    return format().read(path("in.mnn"), Limits::defaults());
  }

  /// The error, which must leave no file.
  std::string write(Model& model) const {
    std::ignore = fs::remove(path("out.mnn"));
    const std::string message = llvm::toString(format().write(model, path("out.mnn")));
    EXPECT_EQ(fs::exists(path("out.mnn")), message.empty());
    return message;
  }

  /// Reads a file and writes it as if a rule had fired. Gives the error of either.
  std::string rewrite(llvm::StringRef file) const {
    llvm::Expected<std::unique_ptr<Model>> model = read(file);
    if (!model)
      return llvm::toString(model.takeError());
    inferTypes(**model);
    (*model)->isModified = true;
    return write(**model);
  }

  Arena arena;
  Table& net = create("Net");
  Table& input = createOp("Input", {}, {0});
  Table& relu = createOp("ReLU", {0}, {1});

private:
  llvm::SmallString<128> folder_;
};

TEST_F(MnnFile, KeepsItsBytesUntilARuleFires) {
  const std::string file = bytes() + "trailer";
  EXPECT_EQ(write(*llvm::cantFail(read(file))), "");
  EXPECT_EQ(contents("out.mnn"), file);
}

TEST_F(MnnFile, KeepsOpsThatItCannotName) {
  relu.setInteger("type", 9999);
  relu.setTable("main", create("Axis"));
  EXPECT_EQ(rewrite(bytes()), "");
  EXPECT_EQ(contents("out.mnn"), bytes());
}

TEST_F(MnnFile, HidesAnOpWithAnotherTableFromItsPatterns) {
  relu.setTable("main", create("Axis"));
  const std::unique_ptr<Model> model = llvm::cantFail(read(bytes()));
  EXPECT_EQ(model->mainGraph().outputs().operand(0)->producer()->op().str(), "ReLU.Axis");
}

TEST_F(MnnFile, HoldsEveryOp) {
  Model model(dialect(), Limits::defaults());
  Graph& graph = model.addGraph({});
  Value* x = graph.addInput("x", Type::unranked(DType::F32));
  std::vector<llvm::StringRef> names = dialect().opNames();
  for (const llvm::StringRef name : names)
    graph.append(model.createOp(graph, Name(name), model.schemaFor(graph, Name(name)), {x}, {}, 1));
  ASSERT_EQ(write(model), "");

  const std::unique_ptr<Model> again = llvm::cantFail(format().read(path("out.mnn"), Limits::defaults()));
  std::vector<llvm::StringRef> found;
  for (const Node& node : again->mainGraph().nodes())
    if (node.schema)
      found.push_back(node.op().str());
  EXPECT_EQ(found, names);
}

TEST_F(MnnFile, IsRefusedIfItIsSomethingElse) {
  EXPECT_THAT(rewrite(""), HasSubstr("damaged or cut short"));
  EXPECT_THAT(rewrite("7767517\n2 1\n"), HasSubstr("damaged or cut short"));
  net.clear("oplists");
  EXPECT_THAT(rewrite(bytes()), HasSubstr("not an MNN model"));
}

TEST_F(MnnFile, IsRefusedIfItIsCutShort) {
  const std::string file = bytes();
  // Up to three bytes of padding follow the last vector and its terminator.
  for (size_t size = 0; size + 4 < file.size(); ++size)
    EXPECT_THAT(rewrite(file.substr(0, size)), HasSubstr("damaged")) << size;
}

TEST_F(MnnFile, IsRefusedIfATensorIsMissing) {
  relu.setIntegers("inputIndexes", {2}, arena);
  EXPECT_EQ(rewrite(bytes()), "op 1: the file is damaged: it refers to tensor 2 of 2");
  relu.setIntegers("inputIndexes", {0}, arena);
  Table& description = create("TensorDescribe");
  description.setInteger("index", -5);
  net.setTables("extraTensorDescribe", {&description}, arena);
  EXPECT_EQ(rewrite(bytes()), "the file is damaged: it refers to tensor -5 of 2");
}

TEST_F(MnnFile, IsRefusedIfATensorIsWrittenTwice) {
  relu.setIntegers("outputIndexes", {0}, arena);
  EXPECT_THAT(rewrite(bytes()), HasSubstr("op 1: it writes tensor 0, which is in use already"));
}

TEST_F(MnnFile, IsRefusedIfItIsOfANewerVersion) {
  flatbuffer::TableLayout newer = layoutOf("Op");
  flatbuffer::Field& added = newer.fields.emplace_back();
  added.name = "added";
  added.index = newer.fields.size() - 1;
  added.slot = newer.slotCount++;
  Table& op = Table::create(newer, arena);
  op.setInteger("added", 1);
  net.setTables("oplists", {&input, &op}, arena);
  EXPECT_THAT(rewrite(bytes()), HasSubstr("in oplists[1]: field 8 of Op is unknown to rulec"));
}

TEST_F(MnnFile, IsNotRewrittenIfItIsStatic) {
  setMember(net, "usage", "INFERENCE_STATIC");
  EXPECT_THAT(rewrite(bytes()), HasSubstr("the model is static"));
  EXPECT_EQ(write(*llvm::cantFail(read(bytes()))), "");
}

TEST_F(MnnFile, IsNotRewrittenIfAPluginHoldsBareBlobs) {
  Table& blob = create("Blob");
  blob.setIntegers("int32s", {2}, arena);
  Table& plugin = create("Plugin");
  plugin.setTables("attr", {&blob}, arena);
  setMember(relu, "type", "Plugin");
  relu.setTable("main", plugin);
  EXPECT_THAT(rewrite(bytes()), HasSubstr("before April 2020"));
}

TEST_F(MnnFile, NeedsAllOfItsSideFileAndTakesItAlong) {
  Table& scale = create("Scale");
  scale.setIntegers("external", {2, 4, 4}, arena);
  setMember(relu, "type", "Scale");
  relu.setTable("main", scale);
  EXPECT_THAT(rewrite(bytes()), HasSubstr("op 1: its weights are in"));
  llvm::cantFail(writeFile(path("in.mnn.weight"), "012345678"));
  EXPECT_THAT(rewrite(bytes()), HasSubstr("lie past the end"));
  llvm::cantFail(writeFile(path("in.mnn.weight"), "0123456789"));
  ASSERT_EQ(rewrite(bytes()), "");
  EXPECT_EQ(contents("out.mnn.weight"), "0123456789");
  scale.setIntegers("external", {-2, 4}, arena);
  EXPECT_THAT(rewrite(bytes()), HasSubstr("lie past the end"));
}

TEST_F(MnnFile, CannotHoldWhatMnnLacks) {
  Model model(dialect(), Limits::defaults());
  Graph& graph = model.addGraph({});
  Value* x = graph.addInput("x", Type::unranked(DType::F64));
  EXPECT_EQ(write(model), "cannot write 'x': its dtype must be f32, i32, i8 or u8");
  x->type = Type::unranked(DType::F32);
  graph.append(model.createOp(graph, Name("mine.Op"), nullptr, {x}, {}, 1));
  EXPECT_THAT(write(model), HasSubstr("MNN has no op mine.Op"));
}

TEST_F(MnnFile, IsRefusedOrReadsBackWhateverByteIsDamaged) {
  const std::string intact =
      llvm::cantFail(mapFile(RULEC_SOURCE_DIR "/examples/mnn/shuffle_net.mnn"))->getBuffer().str();
  std::mt19937 random(1);
  size_t refused = 0;
  for (size_t position = 0; position < intact.size(); ++position) {
    std::string file = intact;
    file[position] = static_cast<char>(random());
    if (rewrite(file).empty())
      EXPECT_EQ(llvm::toString(format().read(path("out.mnn"), Limits::defaults()).takeError()), "")
          << position;
    else
      ++refused;
  }
  EXPECT_GT(refused, 100U);
}

} // namespace
} // namespace rulec::mnn_format
