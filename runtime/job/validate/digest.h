#pragma once

#include "runtime/tensor/tensor.h"

namespace rulec::validate {

/// Stands for the tensor. Unlike `Tensor::hash`, it reads every byte.
uint64_t digestOf(const Tensor& tensor);

} // namespace rulec::validate
