#include "runtime/dialects/pnnx/pnnx.h"

#include "api/src/formats/translated.h"

const rulec::api::Format& rulec::api::pnnx() {
  static const Format format = detail::translatedFormat(rulec::pnnx::dialect(), rulec::pnnx::format());
  return format;
}
