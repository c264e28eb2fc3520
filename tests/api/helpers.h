#pragma once

#include "rulec/rulec.h"

#include <gmock/gmock.h>

#include <stdexcept>

namespace rulec::api {

/// The value of a result that the test counts on.
template <typename T> T must(Result<T> result) {
  if (!result)
    throw std::runtime_error(result.error().message);
  return *std::move(result);
}

template <typename T> std::string errorOf(const Result<T>& result) {
  return result ? "no error" : result.error().message;
}

inline std::vector<std::string> opsOf(const Model& model) {
  std::vector<std::string> ops;
  for (const Node& node : model.nodes())
    if (node.kind() == Node::Kind::Op)
      ops.emplace_back(node.op());
  return ops;
}

} // namespace rulec::api
