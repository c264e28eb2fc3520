// Reading and writing the two files, through the command.
#include "runtime/dialects/pnnx/pnnx.h"
#include "runtime/dialects/pnnx/records.h"
#include "runtime/io/files/files.h"
#include "runtime/support/error.h"
#include "tools/command/command.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>
#include <fstream>
#include <random>

namespace rulec::pnnx {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Entries = std::vector<std::pair<std::string, std::string>>;

const std::string two("\0\0\0\x40", 4);
const std::string four("\0\0\x80\x40", 4);

constexpr llvm::StringRef sample = R"(7767517
6 5
pnnx.Input in 0 1 x #x=(?,1)f32
nn.Linear	größe 1 1 x h bias=False in_features=1 out_features=1 @weight=(1,1)f32 #h=(?,1)f32
nn.ReLU act 1 1 h r #h=(?,1)f32 #r=(?,1)f32
my.Op own 2 1 r r o table=[[1,2],[3]] big=1e400 w=None empty= @w=(1)f32 $b=r $a=r #o=(%n,1)q7
F.relu last 1 1 o y $input=o
pnnx.Output out 1 0 y
)";
const Entries sampleWeights = {{"größe.weight", two}, {"own.w", four}};

constexpr llvm::StringRef toSigmoid = "before y = nn.ReLU(x); after y = F.sigmoid(x)";

std::string zipped(const Entries& entries, bool isZip64 = true) {
  zip::StoredArchive archive{{}, isZip64};
  for (const auto& [name, bytes] : entries)
    archive.entries.try_emplace(name, bytes);
  std::string file;
  llvm::raw_string_ostream out(file);
  zip::writeStored(archive, out);
  return file;
}

std::string replaced(llvm::StringRef text, llvm::StringRef from, llvm::StringRef to) {
  llvm::SmallVector<llvm::StringRef> parts;
  text.split(parts, from);
  EXPECT_GT(parts.size(), 1) << from.str();
  return llvm::join(parts, to);
}

class PnnxFile : public testing::Test {
protected:
  void SetUp() override {
    llvm::SmallString<128> folder;
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("rulec pnnx", folder));
    folder_ = folder.str().str();
    std::filesystem::current_path(folder_);
    store(sample, zipped(sampleWeights));
  }
  void TearDown() override {
    std::filesystem::current_path(home_);
    std::filesystem::remove_all(folder_);
  }

  static void save(const std::string& path, llvm::StringRef bytes) {
    // Replacing a file waits for the disk.
    std::filesystem::remove(path);
    llvm::cantFail(writeFile(path, bytes));
  }
  static std::string load(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }
  static void store(llvm::StringRef param, llvm::StringRef bin) {
    save("m.pnnx.param", param);
    save("m.pnnx.bin", bin);
  }

  bool apply(llvm::StringRef rule, llvm::ArrayRef<llvm::StringRef> files = {"m.pnnx.param"}) {
    save("r.rules", fmt::format("dialect pnnx\nrule r {{ {} }}\n", rule));
    std::vector<llvm::StringRef> arguments{"--apply", "r.rules"};
    llvm::append_range(arguments, files);
    err.clear();
    llvm::raw_string_ostream errStream(err);
    return command::run(arguments, {llvm::nulls(), errStream, nullptr}) == command::ExitStatus::Success;
  }

  /// The lines that `rule` leaves, with single spaces.
  std::vector<std::string> linesAfter(llvm::StringRef rule) {
    EXPECT_TRUE(apply(rule));
    EXPECT_EQ(err, "");
    const std::string text = load("m.opt.pnnx.param");
    std::vector<std::string> lines;
    for (const llvm::StringRef line : llvm::split(llvm::StringRef(text).rtrim(), '\n')) {
      llvm::SmallVector<llvm::StringRef> tokens;
      llvm::SplitString(line, tokens);
      lines.push_back(llvm::join(tokens, " "));
    }
    return lines;
  }

  void expectRefusal(llvm::StringRef message, llvm::StringRef rule = toSigmoid) {
    EXPECT_FALSE(apply(rule)) << message.str();
    EXPECT_THAT(err, HasSubstr(message.str()));
    EXPECT_EQ(llvm::count(err, '\n'), 1) << err;
    EXPECT_FALSE(std::filesystem::exists("m.opt.pnnx.param") || std::filesystem::exists("m.opt.pnnx.bin"));
  }

  std::string err;

private:
  std::filesystem::path home_ = std::filesystem::current_path();
  std::filesystem::path folder_;
};

TEST_F(PnnxFile, ComesBackAsItWasIfNoRuleFires) {
  const std::string param = replaced(sample, "6 5", " 6  9") + "\n\n";
  const std::string bin = zipped(sampleWeights) + "a comment";
  store(param, bin);
  ASSERT_TRUE(apply("before y = F.tanh(x); after y = x")) << err;
  EXPECT_EQ(load("m.opt.pnnx.param"), param);
  EXPECT_EQ(load("m.opt.pnnx.bin"), bin);
}

TEST_F(PnnxFile, KeepsAllThatNoRuleTouched) {
  Entries entries = sampleWeights;
  entries.emplace_back("notes.txt", "no line refers to this");
  const std::string expected = replaced(sample, "nn.ReLU act 1 1 h r",
                                        fmt::format("{:24} {:24} 1 1 h r $input=h", "F.sigmoid", "act"));
  for (const bool isZip64 : {false, true}) {
    store(sample, zipped(entries, isZip64));
    ASSERT_TRUE(apply(toSigmoid)) << err;
    EXPECT_EQ(load("m.opt.pnnx.param"), expected);
    EXPECT_EQ(load("m.opt.pnnx.bin"), zipped(entries, isZip64));
  }
  store("\xEF\xBB\xBF" + replaced(sample.rtrim(), "\n", "\r\n"), zipped(entries));
  ASSERT_TRUE(apply(toSigmoid)) << err;
  EXPECT_EQ(load("m.opt.pnnx.param"), "\xEF\xBB\xBF" + replaced(expected, "\n", "\r\n"));
}

TEST_F(PnnxFile, AReaderOfAReplacedValueKeepsItsArguments) {
  const auto lines = linesAfter("before y = nn.ReLU(x); after y = x");
  EXPECT_EQ(lines.at(1), "5 4");
  EXPECT_EQ(lines.at(4), "my.Op own 2 1 h h o table=[[1,2],[3]] big=1e400 w=None empty= @w=(1)f32 $b=h $a=h "
                         "#h=(?,1)f32 #h=(?,1)f32 #o=(%n,1)q7");
}

TEST_F(PnnxFile, NoLineKeepsATypeThatInferenceHasCorrected) {
  store("7767517\n4 3\npnnx.Input in 0 1 x #x=(2)f32\nF.tanh t 1 1 x h #h=(3)f32\nnn.ReLU act 1 1 h r "
        "#h=(3)f32\n"
        "pnnx.Output out 1 0 r\n",
        zipped({}));
  ASSERT_TRUE(apply(toSigmoid)) << err;
  EXPECT_THAT(load("m.opt.pnnx.param"), Not(HasSubstr("(3)f32")));
}

TEST_F(PnnxFile, WeightsAreViewsOfTheFile) {
  const auto model = llvm::cantFail(format().read("m.pnnx.param", Limits::defaults()));
  const Node& linear = *model->mainGraph().nodes().begin()->next();
  const llvm::StringRef weight = linear.attribute(Name("weight"))->as<const Tensor*>()->bytes();
  const llvm::StringRef file = recordOf(*model)->bin.bytes();
  EXPECT_EQ(weight.data(), file.data() + file.find(two));
}

TEST_F(PnnxFile, NewWeightsReplaceOldOnes) {
  const auto lines = linesAfter("before y = nn.ReLU(nn.Linear(x, weight = w, **rest));"
                                "after y = nn.Linear(x, weight = w * 2, bias = reshape(w, [1]), **rest)");
  EXPECT_EQ(lines.at(3), "nn.Linear act 1 1 x r bias=True in_features=1 out_features=1 @bias=(1)f32 "
                         "@weight=(1,1)f32 #x=(?,1)f32 #r=(?,1)f32");
  EXPECT_EQ(load("m.opt.pnnx.bin"), zipped({{"act.bias", two}, {"act.weight", four}, {"own.w", four}}));
}

TEST_F(PnnxFile, NewOpsGetNamesRolesAndDefaults) {
  const auto lines =
      linesAfter("before y = nn.ReLU(x);"
                 "after y = F.layer_norm(F.elu(x, alpha = 1 / 3), none, [2.0], normalized_shape = [1])");
  EXPECT_THAT(lines,
              testing::IsSupersetOf({
                  "F.elu F.elu_0 1 1 h 0 alpha=3.33333343e-01 $input=h #h=(?,1)f32 #0=(?,1)f32",
                  "pnnx.Attribute pnnx.Attribute_0 0 1 1 @data=(1)f32 #1=(1)f32",
                  "F.layer_norm act 2 1 0 1 r eps=1e-5 normalized_shape=(1) weight=None $input=0 $bias=1 "
                  "#0=(?,1)f32 #1=(1)f32 #r=(?,1)f32",
              }));
}

TEST_F(PnnxFile, OperandsAreFoundByRole) {
  store("7767517\n4 3\npnnx.Input a 0 1 a\npnnx.Input b 0 1 b\ntorch.matmul m 2 1 a b y $other=a $input=b\n"
        "pnnx.Output out 1 0 y\n",
        zipped({}));
  EXPECT_THAT(linesAfter("before y = torch.matmul(left, right); after y = torch.mm(left, right)"),
              testing::Contains("torch.mm m 2 1 b a y $input=b $mat2=a"));
}

TEST_F(PnnxFile, AnArgumentThatRulesCannotReadIsNotTakenForAbsent) {
  for (const char* line : {"torch.squeeze s 2 1 x x y $input=x $dim=x", "torch.squeeze s 1 1 x y dim=last"}) {
    const std::string param =
        fmt::format("7767517\n3 2\npnnx.Input in 0 1 x\n{}\npnnx.Output out 1 0 y\n", line);
    store(param, zipped({}));
    ASSERT_TRUE(apply("before y = torch.squeeze(x, *_, dim = d?, **_); when d is none; after y = F.relu(x)"))
        << err;
    EXPECT_EQ(load("m.opt.pnnx.param"), param);
  }
}

TEST_F(PnnxFile, AnOpMayComputeAnyParameter) {
  const struct {
    const char* line;
    const char* rule;
    const char* result;
  } cases[] = {
      {"torch.unsqueeze n 2 1 x d y $input=x $dim=d",
       "before y = torch.unsqueeze(x, pnnx.Expression(expr = t)); after y = torch.unsqueeze(x, dim = int(t))",
       "torch.unsqueeze n 1 1 x y dim=1 $input=x"},
      {"F.relu n 1 1 x y",
       "before y = F.relu(x); after y = F.softmax(x, dim_operand = pnnx.Expression(expr = '0'))",
       "F.softmax n 2 1 x 0 y $input=x $dim=0"},
      {"torch.cat n 3 1 x x d y $dim=d",
       "before y = torch.cat(*xs, d, last_is_dim = true); after y = torch.stack(*xs, d, last_is_dim = true)",
       "torch.stack n 3 1 x x d y $dim=d"},
      {"torch.cat n 3 1 x x d y $dim=d",
       "before y = torch.cat(*xs, _, last_is_dim = true); after y = torch.cat(*xs, *xs[1:], dim = 1)",
       "torch.cat n 3 1 x x x y dim=1"},
      {"Tensor.select n 3 1 x d x y $input=x $dim=d $index=x",
       "before y = Tensor.select(x, i, d); when i != d; after y = Tensor.select(x, d, d)",
       "Tensor.select n 3 1 x d d y $input=x $dim=d $index=d"},
      {"Tensor.index_put n 3 1 x d x y $input=x $indices=d $values=x",
       "before y = Tensor.index_put(x, i, v); after y = Tensor.index_put(x, i, v, accumulate = true)",
       "Tensor.index_put n 3 1 x d x y accumulate=True $input=x $indices=d $values=x"},
  };
  for (const auto& [line, rule, result] : cases) {
    store(fmt::format("7767517\n4 3\npnnx.Input in 0 1 x\npnnx.Expression e 0 1 d expr=1\n{}\n"
                      "pnnx.Output out 1 0 y\n",
                      line),
          zipped({}));
    EXPECT_THAT(linesAfter(rule), testing::Contains(result));
  }
}

TEST_F(PnnxFile, AComputedAxisIsNeitherTheDefaultNorATensor) {
  const std::string param = "7767517\n5 4\npnnx.Input in 0 1 x\npnnx.Expression e 0 1 d expr=1\n"
                            "torch.cat n 3 1 x x d h $dim=d\nF.relu r 1 1 h y\npnnx.Output out 1 0 y\n";
  store(param, zipped({}));
  for (const char* rule :
       {"before y = torch.cat(x, *_, dim = 0, **_); after y = F.tanh(x)",
        "before y = torch.cat(x, *_); after y = F.tanh(x)",
        "before y = F.relu(torch.cat(*xs, **rest)); after y = torch.cat(*[F.relu(x) for x in xs], **rest)"}) {
    ASSERT_TRUE(apply(rule)) << err;
    EXPECT_EQ(load("m.opt.pnnx.param"), param) << rule;
  }
}

TEST_F(PnnxFile, ExtensionsMayBeInUpperCase) {
  std::filesystem::rename("m.pnnx.param", "M.PNNX.PARAM");
  std::filesystem::rename("m.pnnx.bin", "M.PNNX.BIN");
  ASSERT_TRUE(apply(toSigmoid, {"M.PNNX.PARAM"})) << err;
  EXPECT_EQ(load("M.opt.PNNX.BIN"), zipped(sampleWeights));
  EXPECT_FALSE(apply(toSigmoid, {"M.PNNX.PARAM", "-o", "M.PNNX.param"}));
  EXPECT_THAT(err, HasSubstr("it holds the weights of the input"));
}

TEST_F(PnnxFile, BothFilesAreReplacedOrNeither) {
  save("out.pnnx.bin", "old");
  std::filesystem::create_directory("out.pnnx.param");
  EXPECT_FALSE(apply(toSigmoid, {"m.pnnx.param", "-o", "out.pnnx.param"}));
  EXPECT_EQ(load("out.pnnx.bin"), "old");

  ASSERT_TRUE(apply(toSigmoid, {"m.pnnx.param", "-o", "m.pnnx.param"})) << err;
  EXPECT_THAT(load("m.pnnx.param"), Not(HasSubstr("nn.ReLU")));
  EXPECT_EQ(load("m.pnnx.bin"), zipped(sampleWeights));
}

TEST_F(PnnxFile, ADamagedLineIsNamed) {
  const std::array<const char*, 3> cases[] = {
      {"7767517", "7767518", "line 1: expected 7767517"},
      {"6 5", "6", "line 2: expected the numbers"},
      {"6 5", "99999999999 5", "line 2: it announces 99999999999 ops, but 6 follow"},
      {"6 5", "5 5", "line 2: it announces 5 ops, but 6 follow"},
      {"act 1 1", "act -1 1", "line 5: expected an op's type"},
      {"act 1 1", "act 18446744073709551615 2", "line 5: the op has 18446744073709551615 inputs"},
      {"1 1 h r", "1 1 h", "line 5: the op has 1 inputs and 1 outputs, but names only 1"},
      {"1 1 h r", "1 1 o r", "line 5: the input \"o\" is not an output of an earlier op"},
      {"1 1 h r", "1 1 h x", "line 5: \"x\" is already an output on line 3"},
      {"nn.ReLU", "<outputs>", "line 5: \"<outputs>\" is not the type of an op"},
      {"bias=False", "bias", "line 4: expected key=value, not \"bias\""},
      {"bias=False", "in_features=2", "line 4: \"in_features\" is given twice"},
      {"$input=o", "$input=x", "line 7: $input names \"x\""},
      {"#r=(?,1)", "#z=(?,1)", "line 5: #z gives a type to an operand"},
      {"#r=(?,1)", "#r=(?,1", "line 5: #r needs a shape and a dtype"},
      {"r #h=(?,1)", "r #h=(4,1)", "line 5: \"h\" is (4,1)f32 here, but (?,1)f32 on line 4"},
      {"@w=(1)f32", "@w=(?)f32", "line 6: the weight \"w\" needs a shape and a dtype"},
      {"@w=(1)f32", "@w=(1)q7", "line 6: the weight \"w\" needs a shape and a dtype"},
      {"@w=(1)f32", "@v=(1)f32", "line 6: \"m.pnnx.bin\" lacks the weight \"own.v\""},
      {"@w=(1)f32", "@w=(4611686018427387905)f32", "line 6: the weight \"own.w\" is (46"},
      {"in 0 1 x", "in 0 2 x z", "line 3: a pnnx.Input has one output"},
      {"out 1 0 y", "out 1 1 y z", "line 8: a pnnx.Output has neither"},
      {"F.relu last", "pnnx.Attribute last", "line 7: a pnnx.Attribute has one output, one weight"},
  };
  for (const auto& [from, to, message] : cases) {
    store(replaced(sample, from, to), zipped(sampleWeights));
    expectRefusal(message);
  }
}

TEST_F(PnnxFile, DamagedWeightsAreRefused) {
  const std::string bin = zipped(sampleWeights);
  const auto with = [&](size_t position, char byte) {
    return std::string(bin).replace(position, 1, 1, byte);
  };
  const std::pair<std::string, const char*> cases[] = {
      {"", "is not a zip archive"},
      {bin.substr(0, bin.find(four) + 1), "it is truncated"},
      {with(bin.find("PK\1\2") + 10, 8), "\"größe.weight\" is compressed"},
      {with(bin.find(four), 1), "\"own.w\" is damaged"},
      {replaced(zipped({{"a.1", two}, {"a.2", two}}), "a.2", "a.1"), "\"a.1\" is there twice"},
      {with(bin.rfind("own.w") + 22, 1), "its members claim more bytes than it has"},
  };
  for (const auto& [damaged, message] : cases) {
    store(sample, damaged);
    expectRefusal(message);
  }
  std::filesystem::remove("m.pnnx.bin");
  expectRefusal("cannot read its weights, \"m.pnnx.bin\": No such file");
}

TEST(PnnxArchive, AnyTruncationIsAnError) {
  for (const bool isZip64 : {false, true}) {
    const std::string bin = zipped(sampleWeights, isZip64);
    EXPECT_EQ(llvm::cantFail(zip::readStored(bin)).entries.lookup("own.w"), four);
    for (size_t size = 0; size < bin.size(); ++size)
      EXPECT_TRUE(llvm::errorToBool(zip::readStored(bin.substr(0, size)).takeError())) << size;
  }
}

TEST_F(PnnxFile, RandomDamageIsRefusedOrWrittenSoThatItReadsBack) {
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 300; ++round) {
    std::string param = sample.str();
    std::string bin = zipped(sampleWeights);
    std::string& victim = round % 3 == 0 ? bin : param;
    victim[random() % victim.size()] = param[random() % param.size()];
    // Replacing the results of the last round would wait for the disk.
    for (const char* stem : {"m.opt", "m.opt.opt"})
      for (const char* ending : {"param", "bin"})
        std::filesystem::remove(fmt::format("{}.pnnx.{}", stem, ending));
    store(param, bin);
    if (apply(toSigmoid)) {
      ++accepted;
      EXPECT_TRUE(apply(toSigmoid, {"m.opt.pnnx.param"})) << param << err;
    }
  }
  EXPECT_GT(accepted, 30);
  EXPECT_LT(accepted, 270);
}

TEST_F(PnnxFile, WhatTheFormatCannotHoldIsRefused) {
  const std::pair<const char*, const char*> cases[] = {
      {"pnnx.Expression(x, expr = 'add(@0, 1)')", "no way to quote white space"},
      {"F.softmax(x, dim = 1 << 40)", "PNNX's integers have 32 bits"},
      {"pnnx.Expression(x, 2.0, expr = 'mul(@0,@1)')", "has rank 0, which pnnx cannot read"},
      {"torch.gather(x, cast([0], u32), dim = 0)", "PNNX has no dtype u32"},
      {"torch.cat(x, none, x)", "leaves out an operand"},
  };
  for (const auto& [replacement, message] : cases)
    expectRefusal(message, fmt::format("before y = nn.ReLU(x); after y = {}", replacement));

  save("other.graph", "dialect onnx\ninput x: f32[1]\ny = Relu(x)\n");
  EXPECT_FALSE(apply(toSigmoid, {"other.graph", "-o", "m.pnnx.param"}));
  EXPECT_THAT(err, HasSubstr("cannot hold a model of the dialect onnx"));
}

TEST_F(PnnxFile, GraphTextBecomesPnnx) {
  save("g.graph", "dialect pnnx\ninput `a b`: i64[2]\ny: i64[2] = torch.clamp(`a b`, min = 0)\n");
  ASSERT_TRUE(apply(toSigmoid, {"g.graph", "-o", "m.pnnx.param"})) << err;
  EXPECT_THAT(linesAfter(toSigmoid),
              ElementsAre("7767517", "3 2", "pnnx.Input pnnx_input_0 0 1 0 #0=(2)i64",
                          "torch.clamp torch.clamp_0 1 1 0 y max=None min=0 $input=0 #0=(2)i64 #y=(2)i64",
                          "pnnx.Output pnnx_output_0 1 0 y #y=(2)i64"));
}

} // namespace
} // namespace rulec::pnnx
