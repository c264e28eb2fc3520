#include "runtime/dialects/mnn/mnn.h"

#include "api/src/formats/translated.h"

const rulec::api::Format& rulec::api::mnn() {
  static const Format format = detail::translatedFormat(mnn_format::dialect(), mnn_format::format());
  return format;
}
