#include "runtime/dialects/pnnx/pnnx.h"

#include "api/src/state.h"

const rulec::api::Format& rulec::api::pnnx() {
  static const Format format{&rulec::pnnx::dialect(), {&rulec::pnnx::format()}};
  return format;
}
