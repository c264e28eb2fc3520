#include "tools/inspect/report/drawing.h"

#include "compiler/source/diagnostics.h"
#include "runtime/io/files/files.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

namespace rulec::html_report {
namespace {

using trace::Edge;
using trace::Step;

/// Layout takes more than linear time, and nobody reads a larger picture.
constexpr size_t maxSteps = 24;
constexpr size_t maxAttributes = 5;
constexpr size_t maxTextLength = 32;
constexpr size_t maxLiteralLength = 20;
constexpr unsigned secondsForDot = 60;

/// Names are paths, whose ends tell them apart.
std::string label(llvm::StringRef text, bool keepsEnd = false) {
  std::string shown = text.str();
  if (text.size() > maxTextLength && keepsEnd)
    shown = "…" + text.take_back(maxTextLength).drop_while(continuesCharacter).str();
  else if (text.size() > maxTextLength)
    shown = text.drop_back(text.substr(maxTextLength).drop_while(continuesCharacter).size()).str() + "…";
  // Graphviz gives a backslash a meaning of its own.
  return llvm::join(llvm::split(escape(shown), '\\'), "\\\\");
}

std::string smallLine(const std::string& text) {
  return text.empty() ? "" : R"(<br/><font point-size="9" color="#57606a">)" + text + "</font>";
}

std::string nameOf(const Edge& edge) {
  const llvm::StringRef name = edge.name;
  return label(name.size() > 2 && name.starts_with("`") ? name.drop_front().drop_back() : name,
               !edge.isLiteral);
}

/// One graph in the language of `dot`. Its ids are numbers, so a model's names occur only in labels.
class Picture {
public:
  Picture(std::string& text, size_t number) : out_(text) {
    out_ << fmt::format(R"(digraph "" {{ id="p{}" bgcolor=transparent nodesep=0.2 ranksep=0.28 ordering=in)",
                        number)
         << R"( node [fontname=Helvetica fontsize=11 height=0.25 margin="0.1,0.04"])"
         << R"( edge [color="#8c959f" arrowsize=0.6])" << '\n';
  }
  Picture(const Picture&) = delete;
  Picture& operator=(const Picture&) = delete;
  ~Picture() { out_ << "}\n"; }

  void addSteps(llvm::ArrayRef<const Step*> steps, llvm::StringRef colors) {
    if (steps.size() > maxSteps)
      addNode(fmt::format("and {} more above", steps.size() - maxSteps), "shape=plaintext");
    for (const Step* step : steps.take_back(maxSteps)) {
      std::string text = "<b>" + label(step->op.empty() ? "const" : step->op) + "</b>";
      for (const std::string& attribute : llvm::ArrayRef(step->attributes).take_front(maxAttributes))
        text += smallLine(label(attribute));
      if (!step->name.empty())
        text += R"(<br/><font point-size="8" color="#6e7781">)" + label(step->name, /*keepsEnd=*/true) +
                "</font>";
      const size_t node =
          addNode(text, fmt::format(R"(shape=box style="rounded,filled" {})",
                                    step->stays ? R"(fillcolor="#f6f8fa" color="#8c959f")" : colors));
      for (const Edge& operand : step->operands)
        if (operand.id)
          addArrow(operand, node);
      for (const Edge& result : step->results)
        sources_[result.id] = node;
    }
  }

  void addResult(const Edge& shown, const Edge& source) { addArrow(source, addValue(shown)); }

private:
  size_t addNode(const std::string& text, llvm::StringRef style) {
    out_ << fmt::format("{} [label=<{}> {}]\n", nodeCount_, text, style);
    return nodeCount_++;
  }

  size_t addValue(const Edge& edge) {
    // A few long literals side by side would shrink the whole picture.
    const bool isElided = edge.isLiteral && edge.name.size() > maxLiteralLength;
    const std::string type = label(edge.isConstant ? "const " + edge.type : edge.type);
    return addNode(R"(<font point-size="10">)" + (isElided ? "[…]" : nameOf(edge)) + "</font>" +
                       smallLine(edge.isLiteral && !isElided ? "" : type),
                   "shape=plaintext");
  }

  void addArrow(const Edge& from, size_t to) {
    if (!sources_.contains(from.id))
      sources_[from.id] = addValue(from);
    out_ << sources_[from.id] << " -> " << to << '\n';
  }

  llvm::raw_string_ostream out_;
  size_t nodeCount_ = 0;
  llvm::DenseMap<const void*, size_t> sources_;
};

void describe(const trace::Change& change, std::string& text, size_t number) {
  const auto replacements = llvm::ArrayRef(change.replacements).take_front(maxSteps);
  {
    Picture match(text, number);
    match.addSteps(llvm::to_vector(llvm::make_pointer_range(change.before)),
                   R"(fillcolor="#ffebe9" color="#cf222e")");
    for (const trace::Change::Replacement& each : replacements)
      match.addResult(each.old, each.old);
  }
  Picture replacement(text, number + 1);
  replacement.addSteps(llvm::to_vector(llvm::make_pointer_range(change.built)),
                       R"(fillcolor="#dafbe1" color="#1a7f37")");
  for (const trace::Change::Replacement& each : replacements) {
    const bool isBuilt = llvm::any_of(change.built, [&](const Step& step) {
      return llvm::any_of(step.results, [&](const Edge& result) { return result.id == each.substitute.id; });
    });
    if (isBuilt || each.isExisting)
      replacement.addResult(each.old, each.substitute);
  }
}

llvm::Expected<std::string> runDot(llvm::StringRef graphs) {
  namespace fs = llvm::sys::fs;
  const llvm::ErrorOr<std::string> dot = llvm::sys::findProgramByName("dot");
  if (!dot)
    return failure("Graphviz's 'dot' is not on the PATH");
  llvm::SmallString<128> folder;
  if (const std::error_code code = fs::createUniqueDirectory("rulec-report", folder))
    return failure("there is no temporary folder for Graphviz: {}", code.message());
  const llvm::scope_exit cleanUp([&] { std::ignore = fs::remove_directories(folder); });
  // The pictures show what a private model holds.
  if (const std::error_code code = fs::setPermissions(folder, fs::owner_all))
    return failure("the temporary folder for Graphviz cannot be made private: {}", code.message());
  const std::string input = (folder + "/graphs.dot").str();
  const std::string output = (folder + "/graphs.svg").str();
  if (llvm::Error error = writeFile(input, graphs))
    return error;
  const std::optional<llvm::StringRef> redirects[] = {input, output, ""};
  if (llvm::sys::ExecuteAndWait(*dot, {*dot, "-Tsvg"}, std::nullopt, redirects, secondsForDot) != 0)
    return failure("Graphviz's '{}' failed", *dot);
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> pictures = mapFile(output);
  if (!pictures)
    return pictures.takeError();
  return (*pictures)->getBuffer().str();
}

} // namespace

std::string escape(llvm::StringRef text) {
  std::string escaped;
  llvm::raw_string_ostream out(escaped);
  llvm::printHTMLEscaped(printable(text), out);
  return escaped;
}

llvm::Expected<std::vector<std::string>> draw(llvm::ArrayRef<const trace::Change*> changes) {
  std::vector<std::string> pictures;
  if (changes.empty())
    return pictures;
  std::string graphs;
  for (const auto& [index, change] : llvm::enumerate(changes))
    describe(*change, graphs, 2 * index);
  llvm::Expected<std::string> documents = runDot(graphs);
  if (!documents)
    return documents.takeError();
  for (const llvm::StringRef document : llvm::split(*documents, "</svg>"))
    if (const size_t start = document.find("<svg"); start != llvm::StringRef::npos)
      pictures.push_back(document.substr(start).str() + "</svg>");
  if (pictures.size() != 2 * changes.size())
    return failure("Graphviz's 'dot' drew {} of {} pictures", pictures.size(), 2 * changes.size());
  return pictures;
}

} // namespace rulec::html_report
