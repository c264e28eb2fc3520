#include "runtime/dialects/tflite/tflite.h"

#include "api/src/formats/translated.h"

namespace rulec::api {

using tflite_format::Flavor;

const Format& tflite() {
  static const Format format =
      detail::translatedFormat(dialect(Flavor::TFLite), tflite_format::format(Flavor::TFLite));
  return format;
}

const Format& circle() {
  static const Format format =
      detail::translatedFormat(dialect(Flavor::Circle), tflite_format::format(Flavor::Circle));
  return format;
}

} // namespace rulec::api
