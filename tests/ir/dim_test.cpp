#include "runtime/ir/dim.h"
#include "tests/ir/dim_parser.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>
#include <functional>
#include <random>

namespace rulec {
namespace {

TEST(Dim, HasACanonicalForm) {
  const std::pair<const char*, const char*> cases[] = {
      {"div(-7, 2)", "-4"},
      {"7 % -2", "-1"},
      {"1 + b + a", "a + b + 1"},
      {"(a + b) * (a - b)", "a * a - b * b"},
      {"3 - a", "-a + 3"},
      {"a - a", "0"},
      {"div(a * 12, 4)", "3 * a"},
      {"div(a * 12, -4)", "-3 * a"},
      {"div(a * b + b, a + 1)", "b"},
      {"div(b, a + 1)", "div(b, a + 1)"},
      {"div(h + 2 - 3, 2) + 1", "div(h + 1, 2)"},
      {"div(div(h - 1, 2) + 1 - 1, 2) + 1", "div(h + 3, 4)"},
      {"div(2 * h + 3, 4)", "div(h + 1, 2)"},
      {"h % 2", "-2 * div(h, 2) + h"},
      {"(4 * h + 3) % 2", "1"},
      {"h % 4 % 2", "-2 * div(h, 2) + h"},
      {"min(a, 9223372036854775807)", "a"},
      {"min(a * b, 9223372036854775807)", "a * b"},
      {"max(a - 9223372036854775807, -1)", "-1"},
      {"max(a, -9223372036854775808)", "a"},
      {"max(a, 0)", "a"},
      {"min(a + 1, a)", "a"},
      {"min(512, a)", "min(a, 512)"},
      {"min(b, min(b, a))", "min(a, b)"},
      {"exact(12 * a * b, 4 * a)", "3 * b"},
      {"exact(12, 4)", "3"},
      {"exact(13, 4)", "_"},
      {"exact(a + 1, a)", "_"},
      {"div(a * 12, a)", "_"},
      {"div(a, 0)", "_"},
      {"1 % 0", "_"},
      {"_ * 0", "_"},
      {"min(_, 0)", "_"},
      {"9223372036854775807 + 1", "_"},
      {"a * 9223372036854775807 * 2", "_"},
      {"div(-9223372036854775808, -1)", "_"},
  };
  for (const auto& [text, canonical] : cases) {
    DimTable table;
    const Dim dim = DimParser::parse(table, text);
    EXPECT_EQ(table.str(dim), canonical) << text;
    EXPECT_TRUE(DimParser::parse(table, canonical) == dim) << text;
  }
}

TEST(Dim, ComparisonsAnswerOnlyForEverySize) {
  constexpr std::optional<bool> open;
  const struct {
    const char *a, *b;
    std::optional<bool> less, equal;
  } cases[] = {
      {"a", "a", false, true},
      {"_", "_", open, open},
      {"a", "b", open, open},
      {"a", "0", false, open},
      {"0", "a", open, open},
      {"a", "1", open, open},
      {"0", "a + 1", true, false},
      {"-1", "a * b", true, false},
      {"9223372036854775807", "a", false, false},
      {"-9223372036854775808", "a", true, false},
      {"2 * a", "2 * b + 1", open, false},
      {"h % 2", "2", true, false},
      {"h % 2", "0", false, open},
      {"h", "div(h, 2)", false, open},
      {"a", "min(a, b)", false, open},
      {"min(a, 512)", "513", true, false},
  };
  for (const auto& row : cases) {
    DimTable table;
    const Dim a = DimParser::parse(table, row.a);
    const Dim b = DimParser::parse(table, row.b);
    EXPECT_EQ(table.less(a, b), row.less) << row.a << " < " << row.b;
    EXPECT_EQ(table.equal(a, b), row.equal) << row.a << " == " << row.b;
  }
}

TEST(Dim, QuotesSymbolsThatAreNotPlainNames) {
  const std::pair<const char*, const char*> cases[] = {
      {"unk__12", "unk__12"}, {"_", "`_`"},
      {"in", "`in`"},         {"f32", "`f32`"},
      {"2d", "`2d`"},         {"a + b", "`a + b`"},
      {"höhe", "`höhe`"},     {"`\\\n\t\xff", R"(`\`\\\n\x09\xff`)"},
  };
  DimTable table;
  for (const auto& [name, text] : cases) {
    EXPECT_EQ(table.str(table.symbol(name)), text);
    EXPECT_TRUE(table.symbolName(table.symbol(name)) == name);
  }
  EXPECT_FALSE(table.symbolName(DimParser::parse(table, "2 * a")));
}

TEST(Dim, EndlessGrowthBecomesUnknown) {
  DimTable table;
  Dim dim = table.symbol("a");
  for (int i = 0; i < 1000; ++i)
    dim = table.floorDivide(table.multiply(dim, dim), Dim::number(3));
  EXPECT_TRUE(dim.isUnknown());
}

TEST(Dim, IdenticalShapesShareAList) {
  DimTable table;
  const Dim a = table.symbol("a");
  EXPECT_TRUE(table.shape({a, Dim()}).isSameAs(table.shape({a, Dim()})));
  EXPECT_FALSE(table.shape({a, Dim()}).isSameAs(table.shape({Dim(), a})));
}

/// A random expression, and its values worked out without `DimTable`.
struct Sample {
  static constexpr int64_t sizes[] = {0, 1, 2, 7, 12};
  static constexpr size_t count = std::size(sizes) * std::size(sizes);
  static int64_t sizeOf(llvm::StringRef symbol, size_t i) {
    return sizes[symbol == "a" ? i / std::size(sizes) : i % std::size(sizes)];
  }

  std::string text;
  /// Exact at these magnitudes, and NaN after a division by zero.
  std::array<double, count> values;
};

double floorDivide(double a, double b) { return b == 0 ? NAN : std::floor(a / b); }

Sample randomSample(std::mt19937& random, unsigned depth) {
  Sample sample;
  if (depth == 0) {
    const unsigned choice = random() % 4;
    const int64_t number = static_cast<int64_t>(random() % 10) - 3;
    sample.text = choice < 2 ? std::string(1, "ab"[choice]) : std::to_string(number);
    for (size_t i = 0; i < Sample::count; ++i)
      sample.values[i] = choice < 2 ? Sample::sizeOf(sample.text, i) : number;
    return sample;
  }
  static constexpr struct {
    const char *start, *middle;
    double (*apply)(double, double);
  } operations[] = {
      {"(", " + ", [](double a, double b) { return a + b; }},
      {"(", " - ", [](double a, double b) { return a - b; }},
      {"(", " * ", [](double a, double b) { return a * b; }},
      {"(", " % ", [](double a, double b) { return a - b * floorDivide(a, b); }},
      {"div(", ", ", floorDivide},
      {"min(", ", ", [](double a, double b) { return std::isnan(b) ? b : std::min(a, b); }},
      {"max(", ", ", [](double a, double b) { return std::isnan(b) ? b : std::max(a, b); }},
  };
  const auto& operation = operations[random() % std::size(operations)];
  const Sample left = randomSample(random, depth - 1);
  const Sample right = randomSample(random, random() % depth);
  sample.text = operation.start + left.text + operation.middle + right.text + ")";
  for (size_t i = 0; i < Sample::count; ++i)
    sample.values[i] = operation.apply(left.values[i], right.values[i]);
  return sample;
}

TEST(Dim, AgreesWithSubstitutedSizes) {
  std::mt19937 random(1);
  DimTable table;
  int expressions = 0, answers = 0;
  for (int trial = 0; trial < 8000; ++trial) {
    const Sample x = randomSample(random, 1 + random() % 4);
    const Sample y = randomSample(random, random() % 3);
    const Dim dim = DimParser::parse(table, x.text);
    if (dim.isUnknown())
      continue;
    const std::string text = table.str(dim);
    DimTable fresh;
    fresh.symbol("b");
    ASSERT_EQ(fresh.str(DimParser::parse(fresh, x.text)), text) << "depends on the order of interning";

    const Dim other = DimParser::parse(table, y.text);
    const std::optional<bool> less = table.less(dim, other);
    const std::optional<bool> equal = table.equal(dim, other);
    expressions += dim.isExpression();
    answers += dim.isExpression() && less.has_value();
    for (size_t i = 0; i < Sample::count; ++i) {
      const auto size = [i](llvm::StringRef name) { return Dim::number(Sample::sizeOf(name, i)); };
      ASSERT_EQ(DimParser::parse(table, text, size).value(), x.values[i]) << x.text << " as " << text;
      ASSERT_NE(less, !(x.values[i] < y.values[i])) << x.text << " < " << y.text;
      ASSERT_NE(equal, x.values[i] != y.values[i]) << x.text << " == " << y.text;
    }
  }
  EXPECT_GT(expressions, 2000);
  EXPECT_GT(answers, 500);
}

TEST(Dim, AnAnonymousSymbolEqualsOnlyItself) {
  DimTable table;
  const Dim first = table.anonymousSymbol();
  EXPECT_EQ(table.equal(first, first), true);
  EXPECT_EQ(table.equal(first, table.anonymousSymbol()), std::nullopt);
  EXPECT_EQ(table.equal(first, table.symbol("?0")), std::nullopt);
  EXPECT_EQ(table.symbolName(first), std::nullopt);
  EXPECT_EQ(table.str(table.add(first, table.symbol("n"))), "_");
}

TEST(Dim, Broadcasts) {
  DimTable table;
  const auto parse = [&](llvm::StringRef text) { return DimParser::parse(table, text); };
  for (const auto& [a, b, expected] : {std::array{"n", "1", "n"},
                                       {"n", "0", "0"},
                                       {"_", "3", "3"},
                                       {"m", "n + 2", "n + 2"},
                                       {"min(n, 64)", "n", "n"},
                                       {"div(n, 2)", "n", "_"},
                                       {"m", "n", "_"}}) {
    EXPECT_EQ(table.str(table.broadcast(parse(a), parse(b))), expected) << a << " and " << b;
    EXPECT_EQ(table.broadcast(parse(a), parse(b)), table.broadcast(parse(b), parse(a))) << a << " and " << b;
  }
  const Dim both = table.broadcast(parse("m"), parse("n"));
  EXPECT_EQ(table.broadcast(parse("m"), both), both);
  EXPECT_EQ(table.less(both, parse("m")), std::nullopt);
}

TEST(Dim, AssumptionsNarrowSymbols) {
  DimTable table;
  const auto parse = [&](llvm::StringRef text) { return DimParser::parse(table, text); };
  for (const char* size : {"div(h - 3, 2)", "a * b", "c + d"})
    table.assumePositive(parse(size));
  EXPECT_EQ(table.less(parse("h"), parse("5")), false);
  EXPECT_EQ(table.less(parse("h"), parse("6")), std::nullopt);
  EXPECT_EQ(table.equal(parse("a"), parse("0")), false);
  EXPECT_EQ(table.equal(parse("c"), parse("0")), std::nullopt);
}

TEST(Dim, WhatIsKnownDoesNotDependOnWhatWasComputed) {
  for (const bool recomputes : {false, true}) {
    DimTable table;
    const Dim size = DimParser::parse(table, "div(min(h, 64), w + 1) + div(h, 2) * w");
    table.assumePositive(DimParser::parse(table, "h - 3"));
    table.assumePositive(table.symbol("w"));
    if (recomputes)
      DimParser::parse(table, "div(h, 2)");
    EXPECT_EQ(table.less(size, Dim::number(2)), false) << recomputes;
  }
}

TEST(Dim, WhichOfTwoEqualSizesStaysDoesNotDependOnWhichWasComputedFirst) {
  for (const char* first : {"div(h, 2)", "div(w, 2)"}) {
    DimTable table;
    DimParser::parse(table, first);
    const Dim width = DimParser::parse(table, "div(w, 2)");
    table.assumeEqual(DimParser::parse(table, "div(h, 2)"), width);
    EXPECT_EQ(table.str(table.resolve(width)), "div(h, 2)") << first;
  }
}

} // namespace
} // namespace rulec
