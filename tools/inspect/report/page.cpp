#include "runtime/support/error.h"
#include "tools/inspect/report/drawing.h"
#include "tools/inspect/report/report.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace rulec::html_report {
namespace {

/// The policy forbids scripts and every request, whatever a model's names may hold.
constexpr llvm::StringLiteral head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1f2328; background: #fff; max-width: 64rem; margin: 1.5rem auto; padding: 0 1rem }
h1 { font-size: 1.5rem; margin: 0; overflow-wrap: anywhere }
h2 { font-size: 1.1rem; margin: 1.2rem 0 .4rem }
h3 { font: 600 1rem ui-monospace, monospace; margin: 0 }
p { margin: .3rem 0 }
a { color: #0969da; text-decoration: none }
code, pre { font: .85rem ui-monospace, monospace }
pre { margin: 0; white-space: pre-wrap; overflow-wrap: anywhere }
small, figcaption, th { color: #57606a; font: .8rem system-ui, sans-serif }
.columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(20rem, 1fr)); gap: 0 1.5rem }
.totals { display: flex; flex-wrap: wrap; gap: .8rem; margin: .8rem 0 }
.totals p { flex: 1; margin: 0; padding: .5rem .9rem; border-radius: 8px; background: #f6f8fa; font-size: 1.25rem; white-space: nowrap }
.totals small { display: block }
.notice { padding: .5rem .9rem; border-radius: 8px; background: #fff8c5 }
.list { max-height: 15rem; overflow-y: auto }
table { width: 100%; border-collapse: collapse; font-size: .9rem }
th, td { padding: .1rem .4rem; text-align: right; font-variant-numeric: tabular-nums }
th { position: sticky; top: 0; background: #fff }
th:first-child, td:first-child { text-align: left; padding-left: 0; overflow-wrap: anywhere }
td:last-child { width: 30% }
.bar { height: 5px; margin: 1px 0; border-radius: 2px; background: #afb8c1 }
.bar.after { background: #2da44e }
section { margin: 1rem 0; padding: .8rem 1rem; border: 1px solid #d0d7de; border-radius: 8px }
figure { margin: .4rem 0 0; min-width: 0 }
svg { display: block; max-width: 100%; height: auto; margin: .3rem auto 0 }
</style>
)";

std::string spellBytes(uint64_t bytes) {
  static constexpr llvm::StringLiteral units[] = {"kB", "MB", "GB", "TB"};
  if (bytes < 1000)
    return fmt::format("{} B", bytes);
  size_t unit = 0;
  double size = static_cast<double>(bytes) / 1000;
  for (; size >= 1000 && unit + 1 < std::size(units); ++unit)
    size /= 1000;
  return fmt::format("{:.1f} {}", size, units[unit]);
}

std::string bar(size_t count, size_t most, llvm::StringRef style) {
  return fmt::format(R"(<div class="bar {}" style="width: {:.1f}%"></div>)", style,
                     100.0 * static_cast<double>(count) / static_cast<double>(most));
}

/// Paragraphs, with what stands between backquotes as code.
std::string renderDocumentation(llvm::StringRef text) {
  std::string html;
  for (const llvm::StringRef paragraph : llvm::split(text, "\n\n")) {
    const std::string line = llvm::join(llvm::split(paragraph, '\n'), " ");
    html += "<p>";
    bool isCode = false;
    for (const llvm::StringRef part : llvm::split(line, '`'))
      html += std::exchange(isCode, !isCode) ? "<code>" + escape(part) + "</code>" : escape(part);
    html += "</p>\n";
  }
  return html;
}

std::string opTable(const Snapshot& before, const Snapshot& after) {
  std::map<llvm::StringRef, std::pair<size_t, size_t>> counts;
  for (const auto& [op, count] : before.opsByName)
    counts[op].first = count;
  for (const auto& [op, count] : after.opsByName)
    counts[op].second = count;
  std::vector<std::pair<llvm::StringRef, std::pair<size_t, size_t>>> rows(counts.begin(), counts.end());
  const auto larger = [](const auto& row) { return std::max(row.second.first, row.second.second); };
  llvm::stable_sort(rows, [&](const auto& a, const auto& b) { return larger(a) > larger(b); });

  std::string html = R"(<table id="ops"><tr><th>op<th>before<th>after<th>)";
  for (const auto& [op, count] : rows)
    html += fmt::format("\n<tr><td>{}<td>{}<td>{}<td>{}{}", escape(op), count.first, count.second,
                        bar(count.first, larger(rows.front()), "before"),
                        bar(count.second, larger(rows.front()), "after"));
  return html + "</table>";
}

std::string ruleTable(llvm::ArrayRef<const FiredRule*> rules) {
  if (rules.empty())
    return "<p>No rule fired.</p>";
  std::string html = R"(<table id="rules"><tr><th>rule<th>rewrites<th>)";
  for (const auto& [index, fired] : llvm::enumerate(rules))
    html += fmt::format("\n<tr><td><a href=\"#rule{}\">{}</a><td>{}<td>{}", index,
                        escape(fired->example.rule->name), fired->count,
                        bar(fired->count, rules.front()->count, "after"));
  return html + "</table>";
}

/// The lines of the diff that have one of `marks`.
std::string asText(const trace::Change& change, llvm::StringRef marks) {
  std::string html;
  for (const std::string& line : trace::diffLines(change))
    if (marks.contains(line.front()))
      html += escape(llvm::StringRef(line).drop_front(2)) + '\n';
  return "<pre>" + html + "</pre>";
}

std::string ruleSection(const FiredRule& fired, size_t index, llvm::ArrayRef<std::string> pictures) {
  const trace::Change& change = fired.example;
  const RuleInfo& rule = *change.rule;
  const bool leavesNothing =
      change.built.empty() && change.edits.empty() &&
      llvm::none_of(change.replacements, std::mem_fn(&trace::Change::Replacement::isExisting));
  // A drawing does not show properties.
  const bool isDrawn = !pictures.empty() && change.edits.empty();
  return fmt::format(
      "<section id=\"rule{}\"><h3>{}</h3>\n<small>{} · {}:{}{}</small>\n{}<div class=\"columns\">\n"
      "<figure><figcaption>First match, at {}</figcaption>\n{}</figure>\n"
      "<figure><figcaption>Replacement</figcaption>\n{}</figure>\n</div></section>\n",
      index, escape(rule.name), counted(fired.count, "rewrite"), escape(rule.file), rule.line,
      rule.changesRounding ? " · changes rounding" : "", renderDocumentation(rule.documentation),
      escape(change.place), isDrawn ? pictures[2 * index] : asText(change, "- "),
      leavesNothing ? "<p>Nothing takes its place.</p>"
      : isDrawn     ? pictures[2 * index + 1]
                    : asText(change, "+"));
}

} // namespace

Page makePage(const Snapshot& before, const Snapshot& after, llvm::ArrayRef<const FiredRule*> rules) {
  std::vector<const trace::Change*> examples;
  size_t rewrites = 0;
  for (const FiredRule* fired : rules) {
    examples.push_back(&fired->example);
    rewrites += fired->count;
  }
  Page page;
  std::vector<std::string> pictures;
  if (llvm::Error error = draw(examples).moveInto(pictures))
    page.whyNotDrawn = llvm::toString(std::move(error));

  llvm::raw_string_ostream out(page.html);
  out << head
      << fmt::format("<title>rulec: {0}</title>\n<h1>{0}</h1>\n<small>rewritten by rulec as {1}</small>\n",
                     escape(llvm::sys::path::filename(before.path)), escape(after.path))
      << fmt::format("<div class=\"totals\">\n<p id=\"op-count\"><small>ops</small>{} → {}</p>\n"
                     "<p id=\"size\" title=\"{} → {} bytes\"><small>size</small>{} → {}</p>\n"
                     "<p id=\"rewrites\"><small>rewrites</small>{} by {}</p>\n</div>\n",
                     before.ops, after.ops, before.bytes, after.bytes, spellBytes(before.bytes),
                     spellBytes(after.bytes), rewrites, counted(rules.size(), "rule"))
      << fmt::format("<div class=\"columns\">\n<div><h2>Ops</h2><div class=\"list\">{}</div></div>\n"
                     "<div><h2>Rules</h2><div class=\"list\">{}</div></div>\n</div>\n",
                     opTable(before, after), ruleTable(rules));
  if (!page.whyNotDrawn.empty())
    out << "<p class=\"notice\">Matches are shown as text, because " << escape(page.whyNotDrawn) << ".</p>\n";
  for (const auto& [index, fired] : llvm::enumerate(rules))
    out << ruleSection(*fired, index, pictures);
  out << "</html>\n";
  return page;
}

} // namespace rulec::html_report
