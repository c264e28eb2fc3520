#pragma once

#include <llvm/Support/LSP/Transport.h>

#include <functional>

namespace rulec::lsp {

/// Reads an editor's messages, and holds back those that are nested too deeply: LLVM's JSON parser recurses
/// without a limit.
class MessageInput final : public llvm::lsp::JSONTransportInput {
public:
  explicit MessageInput(std::FILE* in) : file_(in) {}

  bool hasError() const override { return file_.hasError(); }
  bool isEndOfInput() const override { return file_.isEndOfInput(); }
  llvm::LogicalResult readStandardMessage(std::string& json) override;
  llvm::LogicalResult readDelimitedMessage(std::string& /*json*/) override { return llvm::failure(); }

  /// Hears why a message was held back.
  std::function<void(std::string reason)> refuse;

private:
  llvm::lsp::JSONTransportInputOverFile file_;
};

} // namespace rulec::lsp
