// A rewrite, written down so that it outlasts the nodes that it erased.
#pragma once

#include "runtime/engine/driver/driver.h"

#include <string>

namespace rulec::trace {

/// A value, under the name that it had at the time. Only `id` tells values apart.
struct Edge {
  const void* id = nullptr;
  std::string name;
  std::string type;
  bool isConstant = false;
  /// `name` holds its elements instead.
  bool isLiteral = false;
};

/// An op or a constant.
struct Step {
  /// Empty for a constant.
  std::string op;
  std::string name;
  std::vector<std::string> attributes;
  /// One that is left out has no `id`.
  std::vector<Edge> operands;
  std::vector<Edge> results;
  /// In the rule language.
  std::string text;
  /// It was matched, and is still there afterwards.
  bool stays = false;
};

struct Change {
  const RuleInfo* rule = nullptr;
  /// Where the match began.
  std::string place;
  /// Both in an order in which they can run. The first also has the ops that the rewrite left unread.
  std::vector<Step> before;
  std::vector<Step> built;

  struct Replacement {
    Edge old;
    Edge substitute;
    /// The substitute was in the graph already.
    bool isExisting = false;
  };
  std::vector<Replacement> replacements;

  /// A property of a matched value that has changed, as the lines `x.name = ...`.
  struct Edit {
    /// Empty if it was not set.
    std::string before;
    std::string after;
  };
  std::vector<Edit> edits;
  /// Of which `edits` has only the first few.
  size_t editCount = 0;
};

/// Lines that start with `- `, `+ ` or two spaces. Of a very large change, some only count others.
std::vector<std::string> diffLines(const Change& change);
/// A heading and the diff, with a line break after each but the last line.
std::string spellChange(const Change& change);

/// Writes down the rewrites that it wants.
class Recorder : public Observer {
public:
  bool allow(const RewriteEvent& event) override;
  void erasing(const Node& node) override;
  void applied(const RewriteEvent& event) override;

protected:
  virtual bool wants(const RewriteEvent& /*event*/) { return true; }
  virtual void record(Change change) = 0;

private:
  std::optional<Change> pending_;
  std::vector<const Node*> matched_;
  std::vector<Step> unread_;
};

/// Prints each rewrite as it happens.
class Tracer final : public Recorder {
public:
  explicit Tracer(llvm::raw_ostream& out) : out_(out) {}

private:
  void record(Change change) override;

  llvm::raw_ostream& out_;
};

} // namespace rulec::trace
