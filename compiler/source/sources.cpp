#include "compiler/source/diagnostics.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include <map>
#include <mutex>

namespace rulec {
namespace {

class Buffer {
public:
  Buffer(llvm::StringRef path, std::unique_ptr<llvm::MemoryBuffer> memory)
      : memory_(std::move(memory)), file_{path.str(), memory_->getBuffer()} {
    file_.text.consume_front("\xEF\xBB\xBF");
  }

  const SourceFile& file() const { return file_; }

  Location locate(const char* position) {
    std::call_once(linesFound_, [this] { findLines(); });
    const auto nextLine = llvm::upper_bound(lineStarts_, position);
    const auto startsCharacter = [](char byte) { return (byte & 0xC0) != 0x80; };
    return {&file_, static_cast<unsigned>(nextLine - lineStarts_.begin()),
            static_cast<unsigned>(std::count_if(nextLine[-1], position, startsCharacter) + 1)};
  }

private:
  void findLines() {
    const llvm::StringRef text = file_.text;
    lineStarts_.push_back(text.begin());
    for (size_t i = 0; i < text.size(); ++i)
      if (text[i] == '\n' || (text[i] == '\r' && !text.substr(i).starts_with("\r\n")))
        lineStarts_.push_back(text.begin() + i + 1);
  }

  std::unique_ptr<llvm::MemoryBuffer> memory_;
  SourceFile file_;
  std::once_flag linesFound_;
  std::vector<const char*> lineStarts_;
};

} // namespace

struct Sources::Impl {
  std::map<const char*, std::unique_ptr<Buffer>> byAddress;
  std::map<llvm::sys::fs::UniqueID, const SourceFile*> byIdentity;

  const SourceFile& add(llvm::StringRef path, std::unique_ptr<llvm::MemoryBuffer> memory) {
    auto buffer = std::make_unique<Buffer>(path, std::move(memory));
    const SourceFile& file = buffer->file();
    byAddress.emplace(file.text.begin(), std::move(buffer));
    return file;
  }

  Buffer* find(const char* position) const {
    const auto next = byAddress.upper_bound(position);
    if (next == byAddress.begin())
      return nullptr;
    Buffer* buffer = std::prev(next)->second.get();
    return std::less_equal<>()(position, buffer->file().text.end()) ? buffer : nullptr;
  }
};

Sources::Sources() : impl_(std::make_unique<Impl>()) {}
Sources::~Sources() = default;

llvm::Expected<const SourceFile*> Sources::load(llvm::StringRef path) {
  const auto cannotRead = [&](std::error_code cause) {
    return failure("cannot read '{}': {}", path, cause.message());
  };

  llvm::sys::fs::UniqueID identity{};
  if (const std::error_code cause = llvm::sys::fs::getUniqueID(path, identity))
    return cannotRead(cause);
  if (const auto known = impl_->byIdentity.find(identity); known != impl_->byIdentity.end())
    return known->second;

  // Not mapped: an editor may rewrite the file while spans still point into it.
  auto memory = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/true,
                                            /*IsVolatile=*/true);
  if (!memory)
    return cannotRead(memory.getError());
  return impl_->byIdentity[identity] = &impl_->add(path, std::move(*memory));
}

const SourceFile& Sources::add(llvm::StringRef path, llvm::StringRef text) {
  return impl_->add(path, llvm::MemoryBuffer::getMemBufferCopy(text));
}

const SourceFile* Sources::fileOf(Span span) const {
  const Buffer* buffer = impl_->find(span.begin);
  return buffer ? &buffer->file() : nullptr;
}

Location Sources::locate(Span span) const {
  Buffer* buffer = impl_->find(span.begin);
  return buffer ? buffer->locate(span.begin) : Location{};
}

} // namespace rulec
