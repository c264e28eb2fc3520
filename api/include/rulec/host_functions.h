#pragma once

#include "rulec/model.h"

#include <functional>

namespace rulec::api {

/// The C++ behind each `fn name(...) -> type = host` of some rules.
///
/// | In rules                    | In C++                                    |
/// | `bool`, `int`, `float`      | `bool`, `int64_t`, `double`               |
/// | `str`                       | `std::string`                             |
/// | `[int]`, `[float]`, `[str]` | a `std::vector` of those                  |
/// | `value`, `tensor`           | `Value`, `Tensor`; only as parameters     |
///
/// A function may return a `std::optional`, and then declines the match by returning nothing. It may be
/// called for matches that come to nothing, so it should have no effects, and its arguments last only for the
/// call. An exception passes through `apply` and leaves the model valid.
class HostFunctions {
public:
  /// Takes a function, or a lambda whose parameters are not `auto`.
  template <typename Function> HostFunctions& add(std::string name, Function function) {
    addTyped(std::move(name), std::function(std::move(function)));
    return *this;
  }

private:
  friend detail::Access;

  struct Entry {
    /// Empty values, which stand for their types.
    std::vector<Argument> parameters;
    Argument result;
    std::function<std::optional<Argument>(std::span<Argument>)> call;
  };

  template <typename T> static Argument ofType() {
    static_assert(requires { Argument(std::in_place_type<T>); }, "rules have no such type; see above");
    return Argument(std::in_place_type<T>);
  }

  template <typename Returned, typename... Parameters>
  void addTyped(std::string name, std::function<Returned(Parameters...)> function) {
    using Answer = typename decltype(std::optional(std::declval<Returned>()))::value_type;
    auto call = [function = std::move(function)](std::span<Argument> arguments) -> std::optional<Argument> {
      return [&]<size_t... Index>(std::index_sequence<Index...>) -> std::optional<Answer> {
        return function(std::get<std::decay_t<Parameters>>(std::move(arguments[Index]))...);
      }(std::index_sequence_for<Parameters...>());
    };
    entries_[std::move(name)] = {{ofType<std::decay_t<Parameters>>()...}, ofType<Answer>(), std::move(call)};
  }

  std::map<std::string, Entry, std::less<>> entries_;
};

} // namespace rulec::api
