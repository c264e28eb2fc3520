#include "runtime/dialects/mnn/mnn.h"

#include "api/src/state.h"

const rulec::api::Format& rulec::api::mnn() {
  static const Format format{&mnn_format::dialect(), {&mnn_format::format()}};
  return format;
}
