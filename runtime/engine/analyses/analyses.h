#pragma once

#include "runtime/engine/analyses/duplicates.h"
#include "runtime/engine/analyses/equal_elements.h"
#include "runtime/engine/analyses/holders.h"
#include "runtime/engine/analyses/inlining_growth.h"
#include "runtime/engine/analyses/jumps.h"
#include "runtime/engine/analyses/offsets.h"
#include "runtime/engine/analyses/stored_bytes.h"
#include "runtime/engine/analyses/value_names.h"

#include <llvm/ADT/STLExtras.h>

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
    asked_ |= bitOf<One>;
    return std::get<One>(each_);
  }

  void beginPass(Questions questions) {
    isPrepared_ = false;
    ((asked_ |= std::get<Each>(each_).beginPass(questions) ? bitOf<Each> : 0), ...);
  }
  void prepare(const Model& model) {
    if (!isPrepared_)
      prepareEach(model);
  }
  /// If not, they need to hear only of the constants that are added and removed.
  bool needsNews() const { return asked_ != 0; }
  void update(const GraphChange& change) { (tell<Each>(change), ...); }
  void settle() {
    isPrepared_ = false;
    (std::get<Each>(each_).settle(), ...);
  }

  Retries retries;

private:
  template <typename One> static constexpr unsigned bitOf = 1U << llvm::FirstIndexOfType<One, Each...>::value;

  template <typename One> void tell(const GraphChange& change) {
    if (One::countsConstants || (asked_ & bitOf<One>) != 0)
      std::get<One>(each_).update(change);
  }

  [[gnu::noinline]] void prepareEach(const Model& model) {
    isPrepared_ = true;
    (std::get<Each>(each_).prepare(model), ...);
  }

  std::tuple<Each...> each_{Each(retries)...};
  unsigned asked_ = 0;
  bool isPrepared_ = false;
};

/// Those of one run. A new analysis needs only to be named here.
class Analyses final : public AnalysisSet<Duplicates, EqualElements, Holders, InliningGrowth, Jumps, Offsets,
                                          StoredBytes, ValueNames> {};

} // namespace rulec
