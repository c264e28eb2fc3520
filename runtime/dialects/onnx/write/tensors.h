// Tensors, in the model file or in a data file beside it.
#pragma once

#include "runtime/dialects/onnx/wire/encoder.h"
#include "runtime/tensor/tensor.h"

#include <llvm/ADT/MapVector.h>

namespace rulec::onnx_format {

/// Besides those that were external already, which tensors of some size go to the data file.
enum class Spill : uint8_t { NewTensors, AllTensors };

/// A file of external data, laid out as tensors ask for their places.
class DataFile {
public:
  DataFile(std::string location, Spill spill) : location_(std::move(location)), spill_(spill) {}

  llvm::StringRef location() const { return location_; }
  Spill spill() const { return spill_; }
  bool isEmpty() const { return offsets_.empty(); }
  uint64_t size() const { return size_; }

  /// `original` is the tensor's `TensorProto`, or empty for a new one.
  bool takes(const Tensor& tensor, llvm::StringRef original) const;
  /// The offset of `bytes`. The same memory gets the same place, however often it is asked for.
  uint64_t place(llvm::StringRef bytes);

  void write(llvm::raw_ostream& stream) const;

private:
  std::string location_;
  Spill spill_;
  uint64_t size_ = 0;
  llvm::MapVector<std::pair<const char*, size_t>, uint64_t> offsets_;
};

/// The fields of a `TensorProto`. Without a `name`, that of `original` stays. Without a `dataFile`, the
/// elements are inside.
void encodeTensor(Encoder& out, const Tensor& tensor, std::optional<llvm::StringRef> name,
                  llvm::StringRef original, DataFile* dataFile);

/// The fields of the `SparseTensorProto` `original`, under another name.
void encodeSparseTensor(Encoder& out, llvm::StringRef name, llvm::StringRef original);

} // namespace rulec::onnx_format
