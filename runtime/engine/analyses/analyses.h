#pragma once

#include "runtime/engine/analyses/duplicates.h"
#include "runtime/engine/analyses/equal_elements.h"
#include "runtime/engine/analyses/holders.h"
#include "runtime/engine/analyses/inlining_growth.h"
#include "runtime/engine/analyses/jumps.h"
#include "runtime/engine/analyses/offsets.h"
#include "runtime/engine/analyses/stored_bytes.h"
#include "runtime/engine/analyses/value_names.h"

#include <tuple>

namespace rulec {

/// One of each `Analysis`, which all hear the same news.
template <typename... Each> class AnalysisSet {
public:
  AnalysisSet() = default;
  AnalysisSet(const AnalysisSet&) = delete;
  AnalysisSet& operator=(const AnalysisSet&) = delete;

  template <typename One> One& get() { return std::get<One>(each_); }

  void beginPass(Questions questions) { (get<Each>().beginPass(questions), ...); }
  void prepare(const Model& model) { (get<Each>().prepare(model), ...); }
  void update(const GraphChange& change) { (get<Each>().update(change), ...); }
  void settle() { (get<Each>().settle(), ...); }

  Retries retries;

private:
  std::tuple<Each...> each_{Each(retries)...};
};

/// Those of one run. A new analysis needs only to be named here.
class Analyses final : public AnalysisSet<Duplicates, EqualElements, Holders, InliningGrowth, Jumps, Offsets,
                                          StoredBytes, ValueNames> {};

} // namespace rulec
