#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace rulec::api {

struct Error {
  /// For people. It names the cause and the place, and may have several lines.
  std::string message;
  /// Those of an `apply` before it failed.
  std::vector<std::string> warnings = {};
};

/// A `T`, or the reason why there is none. Asking for the one that it lacks throws.
template <typename T = std::monostate> class [[nodiscard]] Result {
public:
  Result(T value = {}) : state_(std::move(value)) {}
  Result(Error error) : state_(std::move(error)) {}

  explicit operator bool() const { return state_.index() == 0; }
  const Error& error() const { return std::get<Error>(state_); }

  T& operator*() & { return std::get<T>(state_); }
  const T& operator*() const& { return std::get<T>(state_); }
  T operator*() && { return std::get<T>(std::move(state_)); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }

private:
  std::variant<T, Error> state_;
};

} // namespace rulec::api
