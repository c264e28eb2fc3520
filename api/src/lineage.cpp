#include "api/src/lineage.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>

namespace rulec::api::detail {

Lineage::SourcesId Lineage::addSources(std::vector<const rulec::Node*> nodes) {
  sources_.push_back(std::move(nodes));
  return sources_.size() - 1;
}

void Lineage::addNode(const rulec::Node& built, SourcesId sources, const rulec::Node* original) {
  births_.try_emplace(&built, Birth{call_, sources, original});
}

std::vector<const rulec::Node*> Lineage::originsOf(const rulec::Node& node) const {
  const auto own = births_.find(&node);
  if (own == births_.end())
    return {};
  std::vector<const rulec::Node*> origins;
  llvm::SetVector<const rulec::Node*> reached;
  llvm::DenseSet<SourcesId> followed;
  reached.insert(&node);
  for (size_t i = 0; i < reached.size(); ++i) { // NOLINT(modernize-loop-convert): the list grows meanwhile.
    const auto found = births_.find(reached[i]);
    if (found == births_.end() || found->second.call != own->second.call) {
      origins.push_back(reached[i]);
      continue;
    }
    const Birth& birth = found->second;
    if (birth.original)
      reached.insert(birth.original);
    if (followed.insert(birth.sources).second)
      reached.insert_range(sources_[birth.sources]);
  }
  std::ranges::sort(origins, {}, &rulec::Node::id);
  return origins;
}

} // namespace rulec::api::detail
