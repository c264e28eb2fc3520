// Protobuf's own view of a model, as the judge of what rulec reads and writes.
#pragma once

#include "tests/onnx/models.h"

#include <onnx/onnx_pb.h>

namespace rulec::onnx_format {

inline onnx::ModelProto decode(const std::string& bytes) {
  onnx::ModelProto proto;
  if (!proto.ParseFromString(bytes))
    throw std::runtime_error("protobuf cannot read the model");
  return proto;
}

inline void addEntry(google::protobuf::RepeatedPtrField<onnx::StringStringEntryProto>& entries,
                     const std::string& key, const std::string& value) {
  onnx::StringStringEntryProto& entry = *entries.Add();
  entry.set_key(key);
  entry.set_value(value);
}

} // namespace rulec::onnx_format
