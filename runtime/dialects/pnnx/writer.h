#pragma once

#include "runtime/dialects/pnnx/records.h"

namespace rulec::pnnx {

struct Contents {
  Listing listing;
  zip::StoredArchive archive;
};

/// What the two files of `model` hold, as views of the model. Fails if the format cannot hold it.
llvm::Expected<Contents> layOut(Model& model);

} // namespace rulec::pnnx
