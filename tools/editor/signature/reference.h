// All that is known of a dialect's ops. An editor shows it on hover, and `--ops` prints it.
#pragma once

#include "compiler/compile.h"
#include "tools/editor/signature/helper_texts.h"

namespace rulec {

class OpReference {
public:
  /// How a piece of the rule language is set off from the sentences around it.
  using Quote = llvm::function_ref<std::string(llvm::StringRef code)>;

  /// With the ops and the bodies that the compilation has for the dialect, if there is one. It must outlive
  /// this.
  OpReference(const Dialect& dialect, const Limits& limits, Compilation* compilation = nullptr);

  /// The dialect's own, those that its shipped bodies declare, and those of the compilation; sorted.
  std::vector<llvm::StringRef> opNames() const;
  /// Oldest first; empty if there is no such op.
  std::vector<const OpSchema*> versionsOf(llvm::StringRef op) const;
  /// In the order in which they are tried.
  std::vector<const OpBody*> bodiesOf(llvm::StringRef op) const;

  /// The op's signature and documentation, and its bodies. There must be such an op.
  std::string describeOp(llvm::StringRef op, Quote quote) const;
  /// Empty if there is no helper of that name.
  std::string describeHelper(llvm::StringRef name, Quote quote) const;

private:
  const std::vector<HelperText>& helpers() const;
  /// The items with their comments and places, and then the names of the helpers that they call.
  template <typename Item> std::string describeItems(llvm::ArrayRef<const Item*> items, Quote quote) const;

  const Dialect& dialect_;
  Limits limits_;
  const Compilation* compilation_;
  const check::Program* program_ = nullptr;
  /// Found when they are first needed.
  mutable std::optional<std::vector<HelperText>> helpers_;
};

} // namespace rulec
