#include "runtime/formats/pnnx/pnnx.h"

#include "api/state.h"

const rulec::api::Format& rulec::api::pnnx() {
  static const Format format{&rulec::pnnx::dialect(), {&rulec::pnnx::format()}};
  return format;
}
