// The numbers with which a model compares things. Inputs near them take other branches.
#pragma once

#include "runtime/job/validate/dependence.h"

#include <set>

namespace rulec::validate {

struct Thresholds {
  /// For what follows from the sizes of inputs.
  std::set<double> sizes;
  /// For what follows from their elements.
  std::set<double> data;
  /// At which a Clip, a Min or a Max starts to hold such elements back.
  std::set<double> bounds;
  /// Those that an input of one element meets within a few ops, by the name of the input.
  llvm::StringMap<std::set<double>> settings;

  void add(const Model& model, const Dependence& dependence,
           llvm::function_ref<bool(const Node&)> hasChanged);
};

} // namespace rulec::validate
