// Small models for tests, written in ONNX's text syntax.
#pragma once

#include "runtime/dialects/onnx/onnx.h"
#include "runtime/dialects/onnx/text/text.h"
#include "runtime/ir/inference.h"
#include "runtime/support/error.h"

#include <stdexcept>

namespace rulec::onnx_format {

/// GoogleTest reports the exception as a failure.
inline void must(llvm::Error error) {
  if (error)
    throw std::runtime_error(llvm::toString(std::move(error)));
}

template <typename T> T must(llvm::Expected<T> result) {
  must(result.takeError());
  return std::move(*result);
}

inline std::string messageOf(llvm::Error error) {
  return error ? llvm::toString(std::move(error)) : "no error";
}

template <typename T> std::string messageOf(llvm::Expected<T> result) {
  return messageOf(result.takeError());
}

inline std::string encode(llvm::StringRef graph, int opset = 21, int irVersion = 10) {
  return must(parseText(
      fmt::format(R"(<ir_version: {}, opset_import: ["" : {}, "mine" : 1]> {})", irVersion, opset, graph),
      Limits::defaults()));
}

inline std::unique_ptr<Model> load(llvm::StringRef bytes) {
  std::unique_ptr<Model> model = must(readBytes(bytes, Limits::defaults()));
  inferTypes(*model);
  return model;
}

inline Value& valueNamed(const Model& model, llvm::StringRef name) {
  Value* found = nullptr;
  for (const Graph* graph : model.graphs())
    walk(*graph, [&](const Node& node) {
      for (Value& result : node.results())
        if (result.name == name)
          found = &result;
    });
  if (!found)
    throw std::runtime_error("no value is called " + name.str());
  return *found;
}

} // namespace rulec::onnx_format
