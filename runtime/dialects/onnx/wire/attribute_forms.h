#pragma once

#include "runtime/dialects/onnx/wire/fields.h"
#include "runtime/ir/attribute.h"

namespace rulec::onnx_format {

/// How an `AttributeProto` holds one of the IR's kinds.
struct AttributeForm {
  ArgumentKind kind;
  int64_t type;
  uint32_t field;
};

inline constexpr AttributeForm attributeForms[] = {
    {ArgumentKind::Int, AttributeType::Int, AttributeField::Int},
    {ArgumentKind::Ints, AttributeType::Ints, AttributeField::Ints},
    {ArgumentKind::Float, AttributeType::Float, AttributeField::Float},
    {ArgumentKind::Floats, AttributeType::Floats, AttributeField::Floats},
    {ArgumentKind::Str, AttributeType::String, AttributeField::String},
    {ArgumentKind::Strs, AttributeType::Strings, AttributeField::Strings},
    {ArgumentKind::Tensor, AttributeType::Tensor, AttributeField::Tensor},
    {ArgumentKind::Tensors, AttributeType::Tensors, AttributeField::Tensors},
    {ArgumentKind::Graph, AttributeType::Graph, AttributeField::Graph},
    {ArgumentKind::Graphs, AttributeType::Graphs, AttributeField::Graphs},
    // These are written as integers, and so read back as such.
    {ArgumentKind::Bool, AttributeType::Int, AttributeField::Int},
    {ArgumentKind::Bools, AttributeType::Ints, AttributeField::Ints},
    {ArgumentKind::DType, AttributeType::Int, AttributeField::Int},
    {ArgumentKind::DTypes, AttributeType::Ints, AttributeField::Ints},
};

/// The first form whose `member` is `value`, or null.
template <typename T> const AttributeForm* findAttributeForm(T AttributeForm::* member, T value) {
  for (const AttributeForm& form : attributeForms)
    if (form.*member == value)
      return &form;
  return nullptr;
}

} // namespace rulec::onnx_format
