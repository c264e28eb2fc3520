// `api_client IN OUT` applies the shipped rules through the public API, for tests/outside/test_saving.py.

#include <rulec/compiler.h>
#include <rulec/rulec.h>

#include <csignal>
#include <iostream>

namespace api = rulec::api;

namespace {

template <typename T> bool succeeded(const api::Result<T>& result) {
  if (!result)
    std::cerr << result.error().message << '\n';
  return static_cast<bool>(result);
}

} // namespace

int main(int argc, char** argv) {
  if (argc != 3)
    return 2;
  // A limit on the size of files stands for a full disk, which sends no signal.
  std::signal(SIGXFSZ, SIG_IGN);
  api::Result<api::Model> model = api::Model::load(argv[1], api::anyFormat());
  const bool isSaved = succeeded(model) && succeeded(api::apply(*model, {api::builtinRules()})) &&
                       succeeded(model->save(argv[2]));
  return isSaved ? 0 : 1;
}
