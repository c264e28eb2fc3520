#include "tools/editor/server/server.h"

#include "tools/editor/formatter/formatter.h"
#include "tools/editor/server/completion.h"
#include "tools/editor/server/lookup.h"
#include "tools/editor/server/message_input.h"
#include "tools/editor/server/outline.h"
#include "tools/editor/server/positions.h"

#include <llvm/Support/LSP/Transport.h>

namespace rulec::lsp {
namespace {

namespace protocol = llvm::lsp;
namespace json = llvm::json;
using protocol::Callback;
using protocol::URIForFile;

std::optional<protocol::Location> locate(const Document& document, Span span) {
  const SourceFile* file = document.sources().fileOf(span);
  const std::optional<URIForFile> uri =
      file ? llvm::expectedToOptional(URIForFile::fromFile(pathOf(*file))) : std::nullopt;
  return uri ? std::optional(protocol::Location(*uri, toRange(file->text, span))) : std::nullopt;
}

/// One that lies in another file is shown at the first import, with a link to its place.
protocol::Diagnostic translate(const Document& document, const Diagnostic& diagnostic) {
  const bool isHere = document.sources().fileOf(diagnostic.span) == &document.source();
  protocol::Diagnostic result;
  result.source = "rulec";
  result.severity = diagnostic.severity == Severity::Error ? protocol::DiagnosticSeverity::Error
                                                           : protocol::DiagnosticSeverity::Warning;
  result.message = validText((isHere ? "" : "in an imported file: ") + diagnostic.message);
  if (isHere || !document.file().imports.empty())
    result.range =
        toRange(document.source().text, isHere ? diagnostic.span : document.file().imports.front().span);

  auto& related = result.relatedInformation.emplace();
  const auto relate = [&](const Diagnostic& other) {
    if (const std::optional<protocol::Location> location = locate(document, other.span))
      related.emplace_back(*location, validText(other.message));
  };
  if (!isHere)
    relate(diagnostic);
  llvm::for_each(diagnostic.notes, relate);
  return result;
}

class Server {
public:
  Server(protocol::MessageHandler& handler, const Limits& limits)
      : limits_(limits), publish_(handler.outgoingNotification<protocol::PublishDiagnosticsParams>(
                             "textDocument/publishDiagnostics")) {
    handler.method("initialize", this, &Server::initialize);
    handler.notification("initialized", this, &Server::ignore);
    handler.method("shutdown", this, &Server::shutdown);
    handler.notification("textDocument/didOpen", this, &Server::open);
    handler.notification("textDocument/didChange", this, &Server::change);
    handler.notification("textDocument/didClose", this, &Server::close);
    handler.method("textDocument/completion", this, &Server::completion);
    handler.method("textDocument/hover", this, &Server::hover);
    handler.method("textDocument/definition", this, &Server::definition);
    handler.method("textDocument/documentSymbol", this, &Server::outline);
    // The library has no type for these parameters. Of its others, this one reads just the document.
    handler.method("textDocument/formatting", this, &Server::format);
  }

  bool isShutDown() const { return isShutDown_; }

private:
  struct Buffer {
    URIForFile uri;
    int64_t version = 0;
    std::unique_ptr<Document> document;
  };

  void initialize(const protocol::NoParams& /*parameters*/, Callback<json::Value> reply) {
    json::Object capabilities{
        {"textDocumentSync", static_cast<int>(protocol::TextDocumentSyncKind::Full)},
        {"completionProvider", json::Object{{"triggerCharacters", {"."}}}},
        {"hoverProvider", true},
        {"definitionProvider", true},
        {"documentSymbolProvider", true},
        {"documentFormattingProvider", true},
    };
    reply(json::Object{{"serverInfo", json::Object{{"name", "rulec"}}},
                       {"capabilities", std::move(capabilities)}});
  }

  void ignore(const protocol::NoParams& /*parameters*/) {}

  void shutdown(const protocol::NoParams& /*parameters*/, Callback<std::nullptr_t> reply) {
    isShutDown_ = true;
    reply(nullptr);
  }

  void open(const protocol::DidOpenTextDocumentParams& parameters) {
    update(parameters.textDocument.uri, parameters.textDocument.version, parameters.textDocument.text);
  }

  void change(const protocol::DidChangeTextDocumentParams& parameters) {
    if (!parameters.contentChanges.empty())
      update(parameters.textDocument.uri, parameters.textDocument.version,
             parameters.contentChanges.back().text);
  }

  void close(const protocol::DidCloseTextDocumentParams& parameters) {
    const std::string path = parameters.textDocument.uri.file().str();
    texts_.erase(path);
    buffers_.erase(path);
    publish_({parameters.textDocument.uri, 0});
    refreshReadersOf(path);
  }

  void update(const URIForFile& uri, int64_t version, const std::string& text) {
    const std::string path = uri.file().str();
    texts_[path] = text;
    buffers_[path] = {uri, version, nullptr};
    refreshReadersOf(path);
  }

  void refreshReadersOf(llvm::StringRef changed) {
    for (auto& [path, buffer] : buffers_) {
      if (buffer.document && !buffer.document->parsedFile(changed))
        continue;
      buffer.document = std::make_unique<Document>(path, texts_, limits_);
      protocol::PublishDiagnosticsParams message(buffer.uri, buffer.version);
      for (const Diagnostic& diagnostic : buffer.document->diagnostics().take_front(maxDiagnostics))
        message.diagnostics.push_back(translate(*buffer.document, diagnostic));
      publish_(message);
    }
  }

  const Document* find(const protocol::TextDocumentIdentifier& name) const {
    const auto found = buffers_.find(name.uri.file().str());
    return found == buffers_.end() ? nullptr : found->second.document.get();
  }

  std::optional<Symbol> findSymbol(const protocol::TextDocumentPositionParams& place) const {
    const Document* document = find(place.textDocument);
    return document ? symbolAt(*document, toPointer(document->source().text, place.position)) : std::nullopt;
  }

  void completion(const protocol::TextDocumentPositionParams& place,
                  Callback<protocol::CompletionList> reply) {
    protocol::CompletionList list;
    if (const Document* document = find(place.textDocument))
      list.items = complete(*document, toPointer(document->source().text, place.position));
    for (protocol::CompletionItem& item : list.items) {
      item.label = validText(item.label);
      item.detail = validText(item.detail);
    }
    reply(std::move(list));
  }

  void hover(const protocol::TextDocumentPositionParams& place,
             Callback<std::optional<protocol::Hover>> reply) {
    std::optional<protocol::Hover> answer;
    if (const std::optional<Symbol> symbol = findSymbol(place)) {
      answer.emplace(toRange(find(place.textDocument)->source().text, symbol->word));
      answer->contents.value = validText(symbol->description);
    }
    reply(std::move(answer));
  }

  void definition(const protocol::TextDocumentPositionParams& place,
                  Callback<std::optional<protocol::Location>> reply) {
    const std::optional<Symbol> symbol = findSymbol(place);
    reply(symbol && symbol->definition ? locate(*find(place.textDocument), *symbol->definition)
                                       : std::nullopt);
  }

  void outline(const protocol::DocumentSymbolParams& parameters,
               Callback<std::vector<protocol::DocumentSymbol>> reply) {
    const Document* document = find(parameters.textDocument);
    reply(document ? outlineOf(*document) : std::vector<protocol::DocumentSymbol>());
  }

  void format(const protocol::DocumentSymbolParams& parameters,
              Callback<std::vector<protocol::TextEdit>> reply) {
    std::vector<protocol::TextEdit> edits;
    if (const Document* document = find(parameters.textDocument)) {
      const llvm::StringRef text = document->source().text;
      Diagnostics publishedAlready(document->sources());
      if (const auto formatted = formatter::formatRules(document->source(), limits_, publishedAlready);
          formatted && *formatted != text)
        edits.push_back({toRange(text, {text.begin(), text.end()}), *formatted});
    }
    reply(std::move(edits));
  }

  static constexpr size_t maxDiagnostics = 100;

  const Limits& limits_;
  protocol::OutgoingNotification<protocol::PublishDiagnosticsParams> publish_;
  OpenFiles texts_;
  std::map<std::string, Buffer> buffers_;
  bool isShutDown_ = false;
};

} // namespace

llvm::Error serve(std::FILE* in, llvm::raw_ostream& out, const Limits& limits) {
  auto input = std::make_unique<MessageInput>(in);
  MessageInput& messages = *input;
  protocol::JSONTransport transport(std::move(input), out);
  // The id of a message that was not parsed is unknown, which JSON-RPC spells as null.
  messages.refuse = [&](std::string reason) {
    transport.reply(nullptr,
                    llvm::make_error<protocol::LSPError>(std::move(reason), protocol::ErrorCode::ParseError));
  };
  protocol::MessageHandler handler(transport);
  Server server(handler, limits);
  llvm::consumeError(transport.run(handler));
  return server.isShutDown() ? llvm::Error::success()
                             : failure("the editor left without asking for a shutdown");
}

} // namespace rulec::lsp
