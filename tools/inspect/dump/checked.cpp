#include "runtime/ir/quoting.h"
#include "tools/inspect/dump/dump.h"
#include "tools/inspect/dump/listing.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace rulec::dump {
namespace {

using check::Expr;
using check::LocalId;
using check::Purpose;
using check::Slot;

/// `open part, part close`: on one line if that fits, and else with each part on lines of its own.
struct Form {
  std::string open;
  std::vector<Form> parts;
  std::string close;

  /// Stops once `text` is too long for a line, so that trying this at each level takes linear time in all.
  bool appendFlat(std::string& text, const Listing& listing) const {
    text += open;
    for (const Form& part : parts) {
      if (!listing.fits(text.size()))
        return false;
      text += &part == parts.data() ? "" : ", ";
      if (!part.appendFlat(text, listing))
        return false;
    }
    text += close;
    return listing.fits(text.size());
  }

  void print(Listing& listing, llvm::StringRef tag, const std::string& suffix = "") const {
    if (std::string flat; appendFlat(flat, listing) || parts.empty())
      return listing.line(tag, flat + suffix);
    listing.line(tag, open);
    listing.indented([&] {
      for (const Form& part : parts)
        part.print(listing, "", &part == &parts.back() ? close + suffix : ",");
    });
  }
};

std::string joinNames(llvm::ArrayRef<Name> names, llvm::StringRef separator) {
  return llvm::join(llvm::map_range(names, [](Name name) { return spellDottedName(name.str()); }), separator);
}

/// Prints one rule or helper.
class ItemPrinter {
public:
  ItemPrinter(const Selection& selection, Listing& listing)
      : program_(selection.program), sources_(selection.sources), listing_(listing) {}

  void print(llvm::StringRef keyword, const check::Function& helper) {
    std::vector<std::string> parameters;
    for (const LocalId parameter : helper.parameters)
      parameters.push_back(declare(parameter));
    listing_.item(fmt::format("{} {}({}) -> {}  // {}", keyword, spellDottedName(helper.name),
                              llvm::join(parameters, ", "), helper.body.type,
                              spellPlace(sources_, helper.span)),
                  [&] { formOf(helper.body).print(listing_, tagOf(Purpose::Helper)); });
  }

  void print(const check::Rule& rule) {
    listing_.item(fmt::format("rule {}  // {}", spellName(rule.info.name), spellPlace(sources_, rule.span)),
                  [&] {
                    listing_.remark(traitsOf(rule));
                    for (size_t i = 0; i < rule.variants.size(); ++i)
                      listing_.section(fmt::format("variant {}", i + 1), [&] { print(rule.variants[i]); });
                    listing_.section("body", [&] { print(rule.body); });
                  });
  }

private:
  std::string traitsOf(const check::Rule& rule) const {
    const RuleInfo& info = rule.info;
    return fmt::format("pass {}, priority {}{}{}", spellName(program_.passes[info.pass].name), info.priority,
                       rule.changesJumps      ? ", changes jumps"
                       : info.changesRounding ? ", changes rounding"
                                              : "",
                       info.changesInterface ? ", changes interface" : "");
  }

  void print(const check::Variant& variant) {
    const llvm::SaveAndRestore outer(variant_, &variant);
    for (const auto& [index, op] : llvm::enumerate(variant.ops))
      print(op, !variant.subject && llvm::is_contained(variant.roots, index));
    for (const check::EachPattern& each : variant.eachPatterns)
      print(each);
    print(variant.steps);
  }

  void print(const check::OpPattern& op, bool isRoot) {
    std::string text = fmt::format("{} {}: ", isRoot ? "root" : "node", nameOf(op.node));
    text += spell(op.results) + " = ";
    text += fmt::format("{}({})", op.ops.empty() ? "_" : joinNames(op.ops, "|"), spell(op.operands));
    if (op.isShared)
      text += ", shared";
    if (op.mayCommute)
      text += ", in either order";
    if (!op.named.empty())
      text += ", naming " + joinNames(op.named, " ");
    printStructure(text);
  }

  void print(const check::EachPattern& each) {
    std::string text = "each of " + nameOf(each.list);
    if (each.readers)
      text += fmt::format(" reading {}, led by {}", nameOf(each.readers->source), nameOf(each.readers->lead));
    text += ", with nodes " + nameOf(each.nodes);
    printStructure(text + " and inner results " + nameOf(each.innerResults));
    listing_.indented([&] {
      for (const check::Variant& variant : each.variants) {
        const llvm::SaveAndRestore outer(variant_, &variant);
        printStructure("may be " + nameOf(*variant.subject));
        listing_.indented([&] { print(variant); });
      }
      for (const auto& [local, list] : each.gathered) {
        const std::string element = nameOf(local);
        printStructure(fmt::format("gather {} into {}", element, declare(list)));
      }
    });
  }

  void printStructure(llvm::StringRef text) { listing_.line(tagOf(Purpose::Structure), text); }

  void print(llvm::ArrayRef<check::Step> steps) {
    for (const check::Step& step : steps)
      prefixed(step.local ? declare(*step.local) + (step.isChoice ? " in " : " = ") : "require ", step.value)
          .print(listing_, tagOf(step.purpose));
  }

  std::string spell(llvm::ArrayRef<Slot> slots) {
    std::vector<std::string> names;
    for (const Slot& slot : slots)
      names.push_back(fmt::format("{}{}{}", slot.kind == Slot::Star ? "*" : "", nameOf(slot.local),
                                  slot.kind == Slot::Optional ? "?" : ""));
    return llvm::join(names, ", ");
  }

  std::string nameOf(LocalId local) {
    const LocalId resolved = variant_ ? variant_->resolve(local) : local;
    return names_.of(resolved, program_.locals[resolved].name);
  }
  std::string declare(LocalId local) {
    return fmt::format("{}: {}", nameOf(local), program_.locals[local].type);
  }

  Form prefixed(const std::string& prefix, const Expr& expr) {
    Form form = formOf(expr);
    form.open.insert(0, prefix);
    return form;
  }

  Form enclosed(std::string open, llvm::ArrayRef<Expr> parts, std::string close = ")") {
    Form form{std::move(open), {}, std::move(close)};
    for (const Expr& part : parts)
      form.parts.push_back(formOf(part));
    return form;
  }

  /// A `Let`, a `For` or an `Assign`.
  Form binder(std::string open, const Expr& expr, const char* relation) {
    Form form{std::move(open), {}, ")"};
    form.parts.push_back(prefixed(declare(expr.local) + relation, expr.operands[0]));
    if (expr.operands.size() > 1)
      form.parts.push_back(formOf(expr.operands[1]));
    return form;
  }

  /// An overload tells the type of its result unless that is generic, so only then is the type spelled out.
  Form call(const Expr& expr) {
    const check::Primitive& primitive = *expr.primitive;
    const bool isGeneric = primitive.result.mentions(check::Type::Variable);
    return enclosed(fmt::format("{}{}(", primitive.name, isGeneric ? fmt::format("<{}>", expr.type) : ""),
                    expr.operands, primitive.canDecline ? ")?" : ")");
  }

  Form collect(const Expr& expr) {
    const std::optional<llvm::ArrayRef<Expr>> yields = expr.yieldsOfLiteral();
    if (!yields)
      return enclosed(fmt::format("collect<{}>(", expr.type), expr.operands);
    Form list{"[", {}, "]"};
    for (const Expr& yield : *yields)
      list.parts.push_back(formOf(yield.operands[0]));
    return list;
  }

  Form formOf(const Expr& expr) {
    switch (expr.kind) {
    case Expr::Constant:
      return {spellConstant(expr.type, expr.word, expr.text), {}, {}};
    case Expr::Local:
      return {nameOf(expr.local), {}, {}};
    case Expr::Call:
      return call(expr);
    case Expr::Invoke:
      return enclosed(fmt::format("fn {}(", spellName(expr.function->name)), expr.operands, ")?");
    case Expr::If:
      return enclosed("if(", expr.operands);
    case Expr::Let:
      return binder("let(", expr, " = ");
    case Expr::Sequence:
      return enclosed("do(", expr.operands);
    case Expr::Require:
      return enclosed("require(", expr.operands);
    case Expr::Surely:
      return enclosed("surely(", expr.operands);
    case Expr::Collect:
      return collect(expr);
    case Expr::Any:
      return enclosed("any(", expr.operands);
    case Expr::First:
      return enclosed("first(", expr.operands, ")?");
    case Expr::For:
      return binder("for(", expr, " in ");
    case Expr::Yield:
      return enclosed("yield(", expr.operands);
    case Expr::Copy:
      return enclosed("copy(", expr.operands);
    case Expr::Assign:
      return binder("assign(", expr, " = ");
    }
    llvm_unreachable("every kind returns");
  }

  const check::Program& program_;
  const Sources& sources_;
  Listing& listing_;
  VariableNames names_;
  /// The pattern whose aliases apply, if any.
  const check::Variant* variant_ = nullptr;
};

std::string describePass(const PassInfo& pass) {
  std::string text = fmt::format("pass {}{}", spellName(pass.name), pass.isOptional ? ", optional" : "");
  for (const auto& [relation, others] :
       {std::pair("after", &pass.after), std::pair("before", &pass.before), std::pair("with", &pass.with)})
    for (const std::string& other : *others)
      text += fmt::format(", {} {}", relation, spellName(other));
  return text;
}

} // namespace

void printChecked(llvm::raw_ostream& out, const Selection& selection) {
  const check::Program& program = selection.program;
  Listing listing(out);
  for (const unsigned pass : selection.passes)
    listing.item(describePass(program.passes[pass]), [] {});
  for (const unsigned helper : selection.helpers)
    ItemPrinter(selection, listing).print(selection.keywordOf(helper), program.functions[helper]);
  for (const unsigned rule : selection.rules)
    ItemPrinter(selection, listing).print(program.rules[rule]);
}

} // namespace rulec::dump
