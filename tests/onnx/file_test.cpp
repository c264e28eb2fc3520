#include "runtime/dialects/onnx/write/binary_file.h"
#include "runtime/io/files/files.h"
#include "tests/onnx/protos.h"

#include <gmock/gmock.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <filesystem>
#include <random>

namespace rulec::onnx_format {
namespace {

namespace fs = llvm::sys::fs;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

constexpr llvm::StringLiteral addition =
    "g (float[2] x) => (float[2] y) <float[2] w = {1, 2}> { y = Add(x, w) }";

std::string refusal(llvm::StringRef bytes) { return messageOf(readBytes(bytes, Limits::defaults())); }

std::string refusalAfter(llvm::function_ref<void(onnx::ModelProto&, onnx::TensorProto&)> edit) {
  onnx::ModelProto proto = decode(encode(addition));
  edit(proto, *proto.mutable_graph()->mutable_initializer(0));
  return refusal(proto.SerializeAsString());
}

TEST(OnnxRefusals, NameWhatIsWrongWithAGraph) {
  constexpr std::pair<const char*, const char*> cases[] = {
      // clang-format off
      {"g () => () { a = Neg(b) [n] b = Neg(a) }", R"(the graph has a cycle: the node "n" reads "a", which depends on it)"},
      {"g (bool c) => () { a = If(c) <then_branch = t () => (a) {}> }",
       R"(the graph has a cycle: the "If" node that gives "a" reads "a", which depends on it)"},
      {"g () => () { [n] a = Neg(\"b\x1b\") }", R"(the node "n": it reads "b\x1b", which nothing defines)"},
      {"g () => (y) {}", R"(the graph "g" returns "y", which nothing defines)"},
      {"g (float x) => () { [n] x = Neg(x) }", R"(the value "x" is defined twice, the second time by the node "n")"},
      {"g (float x, float x) => () {}", R"(the value "x" is defined twice)"},
      {"g (float x) => () { [n] y = Elu<alpha = 1.0, alpha = 2.0>(x) }", R"(the node "n": it has the attribute "alpha" twice)"},
      {"g () => () <float[3] w = {1}> {}", R"(the initializer "w": it holds 4 bytes, but f32[3] takes 12)"},
      {"g () => () <int64[1000000,1000000] w = {1}> {}",
       R"(the initializer "w": it holds 8 bytes, but i64[1000000, 1000000] takes 8000000000000)"},
      {"g () => () { [n] c = Constant<value = string[2] {\"a\"}>() }",
       R"(the node "n": the tensor in attribute "value": it holds 1 strings, but string[2] takes 2)"},
      {"g () => () {} <domain: \"mine\"> F (p) => (q) { [n] q = Neg(p) }",
       R"(the function "mine.F": the node "n": no opset of ai.onnx is imported)"},
      {"g () => () {} F () => () {} F () => () {}", R"(the function "F" is defined twice)"},
      // clang-format on
  };
  for (const auto& [graph, message] : cases)
    EXPECT_EQ(refusal(encode(graph)), message);
  for (const int opset : {6, 1000})
    EXPECT_THAT(refusal(encode(addition, opset)),
                HasSubstr(fmt::format("it is from opset {} of ai.onnx, but only opsets 7 to", opset)));
}

TEST(OnnxRefusals, NameWhatIsWrongWithAFile) {
  const std::string bytes = encode(addition);
  EXPECT_EQ(refusal(""), "the file is empty");
  EXPECT_EQ(refusal("PK\x03\x04zip"), "this is not an ONNX model: byte 2 starts no field of one");
  EXPECT_EQ(refusal(bytes.substr(0, 20)),
            "the file is truncated: the field at byte 2 runs past its end at byte 20");
  EXPECT_EQ(refusal(bytes + bytes),
            fmt::format("the file is damaged, or is not an ONNX model: the field at byte {} is malformed",
                        bytes.size() + 2));
  for (size_t size = 1; size < bytes.size() - 10; ++size)
    EXPECT_THAT(refusal(bytes.substr(0, size)), HasSubstr("truncated")) << size;

  EXPECT_THAT(refusalAfter([](auto& model, auto&) { model.add_training_info(); }),
              HasSubstr("has training_info"));
  EXPECT_THAT(refusalAfter([](auto& model, auto&) { model.clear_ir_version(); }), HasSubstr("no IR version"));
  EXPECT_THAT(refusalAfter([](auto&, auto& w) { w.set_data_type(99); }),
              HasSubstr("element type, 99, is unknown"));
  EXPECT_THAT(refusalAfter([](auto&, auto& w) { w.set_dims(0, -2); }),
              HasSubstr("no tensor can have the shape [-2]"));
  EXPECT_THAT(refusalAfter([](auto&, auto& w) { w.mutable_segment(); }), HasSubstr("stored in segments"));
  EXPECT_THAT(refusalAfter([](auto& model, auto&) {
                model.mutable_graph()->add_sparse_initializer()->mutable_values()->set_data_location(
                    onnx::TensorProto::EXTERNAL);
              }),
              HasSubstr("external data, which is not supported in a sparse tensor"));
  EXPECT_THAT(refusalAfter([](auto& model, auto&) {
                onnx::GraphProto* graph = model.mutable_graph();
                for (int depth = 0; depth < 40; ++depth)
                  graph = graph->add_node()->add_attribute()->mutable_g();
              }),
              HasSubstr("nested more than 32 deep"));
}

TEST(OnnxRefusals, PlaceMistakesInText) {
  EXPECT_EQ(
      messageOf(parseText("<ir_version: 8>\r\ng () => () {\r\n  \"é\" = Neg(x\r\n", Limits::defaults())),
      "line 4, column 1: Expected character ) not found.");
  EXPECT_EQ(messageOf(parseText("<ir_version: 99999999999999999999>", Limits::defaults())),
            "line 1, column 34: the number before this is malformed or out of range");
  EXPECT_EQ(messageOf(parseText(std::string(1000, '('), Limits::defaults())),
            "line 1, column 103: brackets are nested more than 102 deep; --limit subgraphs=N raises the "
            "limit (in C++ and Python, the option 'limits')");
  EXPECT_EQ(messageOf(parseText("\xff\xfe<", Limits::defaults())), "the file is in UTF-16; save it as UTF-8");
  EXPECT_EQ(messageOf(parseText("\xef\xbb\xbf\n", Limits::defaults())), "the file is empty");
}

TEST(OnnxRefusals, WhatIsReadDespiteDamageCanBeWritten) {
  const std::string intact = encode(R"(g (bool c, float[N,2] x) => (float[N,2] y) <int64[2] s = {0, 2}> {
    y = If(c) <then_branch = t () => (p) { p = Reshape(x, s) },
               else_branch = e () => (q) { k = Constant<value = float {1}>() q = Pow(x, k) }> })");
  std::mt19937 random(1);
  size_t accepted = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string bytes = intact;
    bytes[random() % bytes.size()] = static_cast<char>(random());
    const auto model = llvm::expectedToOptional(readBytes(bytes, Limits::defaults()));
    if (!model)
      continue;
    ++accepted;
    inferTypes(**model);
    (*model)->isModified = true;
    EXPECT_EQ(refusal(must(writeBytes(**model))), "no error") << trial;
  }
  EXPECT_GT(accepted, 100);
}

class OnnxFiles : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_FALSE(fs::createUniqueDirectory("rulec", root_));
    ASSERT_FALSE(fs::create_directory(at("100%")));
  }
  void TearDown() override { EXPECT_FALSE(fs::remove_directories(root_)); }

  std::string at(llvm::StringRef name) const { return (root_ + "/" + name).str(); }
  std::string contents(llvm::StringRef name) const { return must(mapFile(at(name)))->getBuffer().str(); }

  std::vector<std::string> listing(llvm::StringRef folder) const {
    std::vector<std::string> names;
    std::error_code code;
    for (fs::directory_iterator file(at(folder), code), end; file != end && !code; file.increment(code))
      names.push_back(llvm::sys::path::filename(file->path()).str());
    return names;
  }

  /// Writes and reads `in.onnx`, whose weight is the 8 bytes at offset 2 of `location`.
  llvm::Expected<std::unique_ptr<Model>> readExternal(const std::string& location) const {
    onnx::ModelProto proto = decode(encode(addition));
    onnx::TensorProto& weight = *proto.mutable_graph()->mutable_initializer(0);
    weight.clear_float_data();
    weight.set_data_location(onnx::TensorProto::EXTERNAL);
    addEntry(*weight.mutable_external_data(), "location", location);
    addEntry(*weight.mutable_external_data(), "offset", "2");
    must(writeFile(at("in.onnx"), proto.SerializeAsString()));
    return binaryFormat().read(at("in.onnx"), Limits::defaults());
  }

  std::string weightIn(llvm::StringRef name) const {
    return valueNamed(*must(binaryFormat().read(at(name), Limits::defaults())), "w").constant->bytes().str();
  }

private:
  llvm::SmallString<128> root_;
};

TEST_F(OnnxFiles, AnUnchangedModelKeepsItsBytes) {
  const std::string text = fmt::format(
      "\xef\xbb\xbf# A comment\r\n<ir_version: 8, opset_import: [\"\" : 17]>\r\n{}\r\n", addition.str());
  must(writeFile(at("in.onnxtxt"), text));
  must(textFormat().write(*must(textFormat().read(at("in.onnxtxt"), Limits::defaults())), at("out.onnxtxt")));
  EXPECT_EQ(contents("out.onnxtxt"), text);

  must(writeFile(at("weights"), "..12345678"));
  must(binaryFormat().write(*must(readExternal("weights")), at("in.onnx")));
  EXPECT_THAT(contents("in.onnx"), HasSubstr("weights"));
  EXPECT_FALSE(fs::exists(at("in.onnx.data")));
}

TEST_F(OnnxFiles, AnUnchangedCopyOutlivesTheDataOfItsInput) {
  must(writeFile(at("weights"), "..12345678"));
  must(binaryFormat().write(*must(readExternal("weights")), at("out.onnx")));
  must(writeFile(at("weights"), "..87654321"));
  EXPECT_EQ(weightIn("out.onnx"), "12345678");
}

TEST_F(OnnxFiles, ExternalDataFollowsTheModel) {
  must(writeFile(at("blob"), "..12345678"));
  ASSERT_FALSE(fs::create_link(at("blob"), at("link")));
  must(readExternal("link"));
  Origin origin;
  const std::unique_ptr<Model> model = must(binaryFormat().open(at("in.onnx"), Limits::defaults(), origin));
  EXPECT_EQ(origin.size(), contents("in.onnx").size() + 10);

  must(binaryFormat().write(*model, at("100%/out.onnx")));
  EXPECT_THAT(listing("100%"), UnorderedElementsAre("out.onnx", "out.onnx.data"));
  EXPECT_EQ(weightIn("100%/out.onnx"), "12345678");
  EXPECT_EQ(decode(must(writeBytes(*model))).graph().initializer(0).raw_data(), "12345678");
}

TEST_F(OnnxFiles, AModelOutlivesWhatHappensToItsFiles) {
  must(writeFile(at("weights"), "..12345678" + std::string(1 << 16, '.')));
  const std::unique_ptr<Model> model = must(readExternal("weights"));
  std::filesystem::resize_file(at("weights"), 0);
  must(binaryFormat().write(*model, at("in.onnx")));
  EXPECT_EQ(weightIn("in.onnx"), "12345678");
}

TEST_F(OnnxFiles, TheInputKeepsItsDataUnlessItIsReplaced) {
  must(writeFile(at("out.onnx.data"), "..12345678"));
  std::unique_ptr<Model> model = must(readExternal("out.onnx.data"));
  model->isModified = true;
  must(binaryFormat().write(*model, at("out.onnx")));
  EXPECT_EQ(contents("out.onnx.data"), "..12345678");
  EXPECT_EQ(contents("out.onnx.1.data"), "12345678");
  Origin origin;
  model = must(binaryFormat().open(at("in.onnx"), Limits::defaults(), origin));
  EXPECT_EQ(messageOf(binaryFormat().write(*model, at("out.onnx.data"), origin)),
            "cannot write \"out.onnx.data\": it holds the weights of the input");

  must(writeFile(at("in.onnx.data"), "..12345678"));
  model = must(readExternal("in.onnx.data"));
  model->isModified = true;
  must(binaryFormat().write(*model, at("in.onnx")));
  EXPECT_EQ(contents("in.onnx.data"), "12345678");
  EXPECT_EQ(weightIn("in.onnx"), "12345678");
}

TEST_F(OnnxFiles, WeightsMoveOutOfAModelThatIsTooLarge) {
  onnx::ModelProto proto = decode(encode("g () => (w) <uint8[4096] w = {}> {}"));
  const std::string weight(4096, 'w');
  proto.mutable_graph()->mutable_initializer(0)->set_raw_data(weight);
  const std::unique_ptr<Model> model = load(proto.SerializeAsString());
  model->isModified = true;
  Transaction transaction(at("out.onnx"), {});
  EXPECT_THAT(messageOf(addBinaryFile(*model, transaction, 10)), HasSubstr("even without its weights"));
  must(addBinaryFile(*model, transaction, 1000));
  must(transaction.commit());
  EXPECT_EQ(transaction.size(), contents("out.onnx").size() + weight.size());
  EXPECT_EQ(contents("out.onnx.data"), weight);
  EXPECT_EQ(weightIn("out.onnx"), weight);
}

TEST_F(OnnxFiles, RefusesBadExternalData) {
  must(writeFile(at("short"), "..1234"));
  const auto expect = [&](const std::string& location, const std::string& message) {
    EXPECT_EQ(messageOf(readExternal(location)), "the initializer \"w\": " + message);
  };
  expect("gone", "cannot read its data file \"gone\": No such file or directory");
  expect("100%", "cannot read its data file \"100%\": it is not a regular file");
  expect("short", "its data file \"short\" is too short: it has 6 bytes, but 8 are needed at offset 2");
  expect("", "its external data has no location");
  ASSERT_NE(messageOf(readExternal("short")), "");
  EXPECT_THAT(refusal(contents("in.onnx")), HasSubstr("the model was not read from a folder"));
}

TEST_F(OnnxFiles, AFailedWriteChangesNothing) {
  must(writeFile(at("weights"), "..12345678"));
  must(writeFile(at("100%/out.onnx.data"), "earlier"));
  ASSERT_FALSE(fs::create_directory(at("100%/out.onnx")));
  EXPECT_EQ(messageOf(binaryFormat().write(*must(readExternal("weights")), at("100%/out.onnx"))),
            "cannot write \"out.onnx\": Is a directory");
  EXPECT_THAT(listing("100%"), UnorderedElementsAre("out.onnx", "out.onnx.data"));
  EXPECT_EQ(contents("100%/out.onnx.data"), "earlier");
}

} // namespace
} // namespace rulec::onnx_format
