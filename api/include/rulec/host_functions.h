#pragma once

#include "rulec/model.h"

#include <functional>

namespace rulec::api {

/// The C++ behind each `fn name(...) -> T = host` of some rules.
///
/// | In rules                    | In C++                                    |
/// | `bool`, `int`, `float`      | `bool`, `int64_t`, `double`               |
/// | `str`, an enumeration       | `std::string`                             |
/// | `type`                      | `Type`                                    |
/// | `value`, `tensor`           | `Value`, `Tensor`; only as parameters     |
/// | a list                      | a `std::vector`; not of bools or tensors  |
///
/// For `op Name(...) -> host`, the function `Name` takes the `Node` and gives a `Type`, or for `-> *host` a
/// vector of them.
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

  using Passed = std::variant<bool, int64_t, double, std::string, std::vector<int64_t>, std::vector<double>,
                              std::vector<std::string>, Tensor, Value, std::vector<Value>, Type,
                              std::vector<Type>, Node>;

  struct Entry {
    /// Empty values, which stand for their types.
    std::vector<Passed> parameters;
    Passed result;
    std::function<std::optional<Passed>(std::span<Passed>)> call;
  };

  template <typename T> static Passed ofType() {
    static_assert(requires { Passed(std::in_place_type<T>, T()); }, "rules have no such type; see above");
    return Passed(std::in_place_type<T>, T());
  }

  template <typename Returned, typename... Parameters>
  void addTyped(std::string name, std::function<Returned(Parameters...)> function) {
    using Answer = typename decltype(std::optional(std::declval<Returned>()))::value_type;
    auto call = [function = std::move(function)](std::span<Passed> arguments) -> std::optional<Passed> {
      return [&]<size_t... Index>(std::index_sequence<Index...>) -> std::optional<Answer> {
        return function(std::get<std::decay_t<Parameters>>(std::move(arguments[Index]))...);
      }(std::index_sequence_for<Parameters...>());
    };
    entries_[std::move(name)] = {{ofType<std::decay_t<Parameters>>()...}, ofType<Answer>(), std::move(call)};
  }

  std::map<std::string, Entry, std::less<>> entries_;
};

} // namespace rulec::api
