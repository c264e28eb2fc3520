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

  /// For a question.
  template <typename One> One& get() {
    std::get<IsAsked<One>>(asked_).value = true;
    return std::get<One>(each_);
  }

  void beginPass(Questions questions) {
    isPrepared_ = false;
    (std::get<Each>(each_).beginPass(questions), ...);
  }
  void prepare(const Model& model) {
    if (!std::exchange(isPrepared_, true))
      (std::get<Each>(each_).prepare(model), ...);
  }
  void update(const GraphChange& change) { (tell<Each>(change), ...); }
  void settle() {
    isPrepared_ = false;
    (std::get<Each>(each_).settle(), ...);
  }

  Retries retries;

private:
  template <typename One> struct IsAsked {
    bool value = false;
  };

  template <typename One> void tell(const GraphChange& change) {
    if (One::followsUnasked || std::get<IsAsked<One>>(asked_).value)
      std::get<One>(each_).update(change);
  }

  std::tuple<Each...> each_{Each(retries)...};
  std::tuple<IsAsked<Each>...> asked_;
  bool isPrepared_ = false;
};

/// Those of one run. A new analysis needs only to be named here.
class Analyses final : public AnalysisSet<Duplicates, EqualElements, Holders, InliningGrowth, Jumps, Offsets,
                                          StoredBytes, ValueNames> {};

} // namespace rulec
