// What a job has to say. The words are the same for every front, which only decides how to show them.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace rulec::job {

struct Message {
  enum class Kind : uint8_t {
    Error,
    Warning,
    /// It adds to the message before it.
    Note,
    /// A note that quotes a graph, and so has several lines.
    Listing,
  };

  Kind kind;
  /// A file, or the line of a rule. Empty if it is about neither.
  std::string place;
  std::string text;

  /// `place: text`, or `place: note: text`.
  std::string str() const;
};

/// An error with its notes.
class Failure : public llvm::ErrorInfo<Failure> {
public:
  static char ID; // NOLINT(readability-identifier-naming): the name that LLVM looks for.

  explicit Failure(std::vector<Message> all, bool isInRequest = false)
      : messages(std::move(all)), liesInRequest(isInRequest) {}

  /// A line for each message.
  void log(llvm::raw_ostream& out) const override;
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }

  std::vector<Message> messages;
  /// The options are at fault, and no model or rule.
  bool liesInRequest;
};

/// Gives an error a place, unless it begins with that already, as the mistakes in a text do. Success stays.
llvm::Error at(llvm::StringRef place, llvm::Error error);
/// Blames the options for an error. Success stays.
llvm::Error wrongRequest(llvm::Error error, llvm::StringRef place = {});

} // namespace rulec::job
