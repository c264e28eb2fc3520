#include "runtime/job/message.h"

#include "runtime/support/error.h"

#include <llvm/ADT/StringExtras.h>

namespace rulec::job {
namespace {

llvm::Error wrap(llvm::StringRef place, llvm::Error error, bool liesInRequest) {
  return llvm::handleErrors(std::move(error), [&](std::unique_ptr<llvm::ErrorInfoBase> cause) -> llvm::Error {
    const std::string text = cause->message();
    if (cause->isA<Failure>() || (!place.empty() && text.starts_with(place.str() + ":")))
      return {std::move(cause)};
    return llvm::make_error<Failure>(std::vector<Message>{{Message::Kind::Error, place.str(), text}},
                                     liesInRequest);
  });
}

} // namespace

char Failure::ID = 0;

std::string Message::str() const {
  const bool isNote = kind == Kind::Note || kind == Kind::Listing;
  return fmt::format("{}{}{}{}", place, place.empty() ? "" : ": ", isNote ? "note: " : "",
                     llvm::StringRef(text).rtrim());
}

void Failure::log(llvm::raw_ostream& out) const {
  out << llvm::join(llvm::map_range(messages, std::mem_fn(&Message::str)), "\n");
}

llvm::Error at(llvm::StringRef place, llvm::Error error) {
  return wrap(place, std::move(error), /*liesInRequest=*/false);
}

llvm::Error wrongRequest(llvm::Error error, llvm::StringRef place) {
  return wrap(place, std::move(error), /*liesInRequest=*/true);
}

} // namespace rulec::job
