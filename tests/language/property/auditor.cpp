#include "tests/language/property/auditor.h"

#include "runtime/engine/analyses/analyses.h"
#include "runtime/engine/rewrite/match_context.h"
#include "runtime/io/printing/printer.h"
#include "runtime/support/error.h"

namespace rulec::property {
namespace {

class Audit final : public Matcher {
public:
  explicit Audit(std::vector<std::string>& faults) : faults_(faults) {}

  void findCandidates(MatchContext& /*context*/, unsigned /*pass*/, Node& /*root*/,
                      Candidates& candidates) override {
    candidates.push_back(0);
  }

  bool apply(MatchContext& context, unsigned /*rule*/, Node& /*root*/) override {
    Analyses& kept = context.analyses();
    // Only the answers are of interest here, and not to be asked again.
    kept.retries.current = {};
    Analyses fresh;
    walk(context.model().mainGraph(), [&](Node& node) {
      for (Value& value : node.results())
        compare(kept, fresh, value);
    });
    return false;
  }

private:
  void compare(Analyses& kept, Analyses& fresh, Value& value) {
    Node& node = *value.producer();
    const auto expectSame = [&](llvm::StringRef question, auto ask) {
      if (ask(kept) != ask(fresh))
        faults_.push_back(fmt::format("{} of {}", question, graph_text::spellNode(node)));
    };
    expectSame("the duplicate", [&](Analyses& all) { return all.get<Duplicates>().earlierThan(node); });
    expectSame("the elements", [&](Analyses& all) { return all.get<EqualElements>().earlierThan(value); });
    expectSame("the offset", [&](Analyses& all) { return all.get<Offsets>().mayHaveOffset(value); });
    expectSame("the bytes", [&](Analyses& all) {
      return all.get<StoredBytes>().original(node.graph()->model()) + all.get<StoredBytes>().added();
    });
    using enum Holders::Among::Side;
    for (const Holders::Among among :
         {Holders::Among(), {Results, pseudoOp(NodeKind::Input)}, {Operands, Name("Shape")}})
      expectSame("a holder", [&](Analyses& all) {
        return all.get<Holders>().earliest(value.type.shape.array(), node, among);
      });
  }

  std::vector<std::string>& faults_;
};

} // namespace

Auditor::Auditor(std::string pass, std::vector<std::string>& faults) : faults_(faults) {
  dialect = "onnx";
  passes.emplace_back().name = std::move(pass);
  RuleInfo& rule = rules.emplace_back();
  rule.name = "audit";
  rule.priority = INT64_MAX;
  rule.triggers = {{Name(), 1}};
}

std::unique_ptr<Matcher> Auditor::createMatcher() const { return std::make_unique<Audit>(faults_); }

} // namespace rulec::property
