#include "runtime/dialects/onnx/wire/encoder.h"

#include <gtest/gtest.h>

namespace rulec::onnx_format {
namespace {

TEST(Encoder, LengthsOfEveryWidthEncloseWhatIsBorrowed) {
  for (const size_t size : {0, 120, 127, 128, 255, 256, 16'370, 16'384, 1 << 21}) {
    const std::string first(size, 'a');
    const std::string second(size, 'b');
    const std::string bytes = encodeToString([&](Encoder& out) {
      out.borrowBytes(1, first);
      out.message(2, [&] {
        out.message(1, [&] { out.borrowBytes(1, second); });
        out.integer(2, -1);
        out.bytes(3, first);
      });
      out.integer(3, 300);
    });
    const llvm::StringRef inner = bytesField(bytes, 2);
    EXPECT_EQ(bytesOfFieldAt(bytes.data()), first);
    EXPECT_EQ(bytesField(bytesField(inner, 1), 1), second);
    EXPECT_EQ(integerField(inner, 2), -1);
    EXPECT_EQ(bytesField(inner, 3), first);
    EXPECT_EQ(integerField(bytes, 3), 300);
  }
}

} // namespace
} // namespace rulec::onnx_format
