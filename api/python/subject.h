// A model as Python names it, by path or by bytes, and all that can be done with one. Nothing here needs the
// GIL.
#pragma once

#include "rulec/rulec.h"
#include "runtime/io/files/origin.h"
#include "runtime/job/prepare/prepare.h"

#include <stdexcept>

namespace rulec::python {

/// Becomes `rulec.Error`.
class Failure : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

template <typename T> T orThrow(api::Result<T> result) {
  if (!result)
    throw Failure(result.error().message);
  return *std::move(result);
}

/// Where a model comes from. Validation reads it more than once.
struct Source {
  /// Empty for a model in `bytes`.
  std::string path;
  /// They belong to the caller.
  std::string_view bytes;

  llvm::Expected<std::unique_ptr<Model>> read(Origin* origin = nullptr) const;
};

class Subject {
public:
  Subject(Source source, prepare::Preparation preparation);

  /// Throws unless the model that these rules have made computes what the source does, and then names the
  /// rewrite to blame. It is checked in the format of `output`, or as bytes if that is empty.
  void validate(const std::vector<api::Rules>& rules, const api::Options& options, const std::string& output);
  /// `NAME.opt.EXT`, for a model that was read from a path.
  std::string defaultOutput() const;

  /// Fails if the files of the model have changed since they were read.
  void save(const std::filesystem::path& path);

  api::Model& model() { return model_; }

private:
  Source source_;
  prepare::Preparation preparation_;
  api::Model model_;
};

struct Comparison {
  /// Empty if the models agree.
  std::string fault;
  double tolerance = 0;
  /// By output.
  std::map<std::string, double> differences;
};

Comparison compare(const Source& first, const Source& second, prepare::Sizes sizes,
                   std::optional<double> tolerance, bool trustsShapes);

} // namespace rulec::python
