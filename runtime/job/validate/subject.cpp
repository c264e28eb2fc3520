#include "runtime/job/validate/subject.h"

#include "runtime/ir/inference.h"
#include "runtime/ir/preparation.h"
#include "runtime/job/translation/signature_choice.h"
#include "runtime/job/translation/translation.h"

namespace rulec::validate {
namespace {

bool hasSignature(llvm::ArrayRef<Signature> signatures, llvm::StringRef name) {
  return llvm::is_contained(llvm::map_range(signatures, std::mem_fn(&Signature::name)), name);
}

Pairing pair(const Model& first, const Signature& mine, const Signature& theirs) {
  Pairing pairing{mine.name.str(), mine.graph, theirs.graph, {}};
  for (const Value* input : first.graphs()[mine.graph]->inputs())
    pairing.inputs.push_back(input->name.str());
  return pairing;
}

} // namespace

llvm::Expected<Pairings> pairSignatures(const Model& first, const Model& second, llvm::StringRef chosen) {
  const std::vector<Signature> mine = signaturesOf(first);
  const std::vector<Signature> theirs = signaturesOf(second);
  if (!chosen.empty()) {
    // A model with only one may have been made of that of the other, and have lost its name.
    llvm::Expected<Signature> ofFirst =
        translation::findSignature(mine, mine.size() == 1 && hasSignature(theirs, chosen) ? "" : chosen);
    llvm::Expected<Signature> ofSecond =
        ofFirst ? translation::findSignature(theirs, theirs.size() == 1 ? "" : chosen) : ofFirst.takeError();
    if (!ofSecond)
      return ofSecond.takeError();
    return Pairings{{pair(first, *ofFirst, *ofSecond)}, ""};
  }

  Pairings pairings;
  for (const auto [index, signature] : llvm::enumerate(mine)) {
    const auto namesake =
        llvm::find_if(theirs, [name = signature.name](const Signature& other) { return other.name == name; });
    // Graph text keeps their order, but not their names.
    if (namesake != theirs.end() || mine.size() == theirs.size())
      pairings.all.push_back(pair(first, signature, namesake != theirs.end() ? *namesake : theirs[index]));
  }
  if (pairings.all.empty())
    pairings.all.push_back(pair(first, mine.front(), theirs.front()));
  const bool hasMore = mine.size() >= theirs.size();
  std::vector<size_t> taken;
  for (const Pairing& pairing : pairings.all)
    taken.push_back(hasMore ? pairing.first : pairing.second);
  pairings.leftOut = translation::describeLeftOut(hasMore ? mine : theirs, taken, "compared");
  return pairings;
}

llvm::Expected<std::unique_ptr<Model>> makeRunnable(llvm::Expected<std::unique_ptr<Model>> model,
                                                    size_t graph, const prepare::Sizes& sizes) {
  llvm::Expected<const execute::Executor*> executor =
      model ? (*model)->dialect().executor() : model.takeError();
  if (!executor)
    return executor.takeError();
  if (*executor)
    return model;

  // A translation holds to the sizes that the file states, which the format's own runtime may not.
  const prepare::Preparation resizing{.sizes = {{}, sizes.shapes}};
  if (!llvm::errorToBool(prepare::checkPreparation(**model, resizing)))
    if (llvm::Error error = prepare::prepareModel(**model, resizing))
      return error;
  inferTypes(**model);
  llvm::Expected<std::unique_ptr<Model>> translated = translation::translate(*(*model)->graphs()[graph]);
  if (translated)
    translation::keepSource(**translated, std::move(*model));
  return translated;
}

} // namespace rulec::validate
