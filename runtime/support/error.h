// Failures as values, with messages formatted by fmt.
#pragma once

#include "runtime/support/name.h"
#include "runtime/support/short_view.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

template <> struct fmt::formatter<llvm::StringRef> : fmt::formatter<std::string_view> {};

template <> struct fmt::formatter<rulec::ShortView> : fmt::formatter<std::string_view> {
  auto format(rulec::ShortView text, fmt::format_context& context) const {
    return fmt::formatter<std::string_view>::format(text.ref(), context);
  }
};

template <> struct fmt::formatter<rulec::Name> : fmt::formatter<std::string_view> {
  auto format(rulec::Name name, fmt::format_context& context) const {
    return fmt::formatter<std::string_view>::format(name.str(), context);
  }
};

namespace rulec {

template <typename... Args> llvm::Error failure(fmt::format_string<Args...> message, Args&&... args) {
  return llvm::createStringError(fmt::format(message, std::forward<Args>(args)...));
}

/// `1 rule`, `2 rules`
inline std::string counted(size_t count, llvm::StringRef noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// How work ends that its caller has given up on.
inline llvm::Error cancellation() { return llvm::createStringError("the call was cancelled"); }

} // namespace rulec
