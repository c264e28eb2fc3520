add_subdirectory(evaluate)

include(dialect/op_list.cmake)
rulec_write_onnx_op_list("${CMAKE_CURRENT_BINARY_DIR}/generated/onnx_op_list.inc")

rulec_library(rulec_onnx
  checker.cpp dtypes.cpp onnx.cpp op_identity.cpp versions.cpp
  dialect/catalog.cpp dialect/control_flow.cpp dialect/defaults.cpp dialect/dialect.cpp dialect/inference.cpp
  dialect/guards.cpp dialect/missing.cpp dialect/native_schema.cpp dialect/parameters.cpp dialect/shape_fixes.cpp
  dialect/definitions.cpp dialect/numerics.cpp dialect/protos.cpp dialect/tied_weights.cpp
  opset/changes.cpp opset/conversion.cpp opset/convert.cpp opset/resize.cpp
  read/attributes.cpp read/function_attributes.cpp read/graph_reader.cpp read/model_reader.cpp read/outline.cpp
  read/claims.cpp read/tensors.cpp read/types.cpp
  shapes/elementwise.cpp shapes/indexing.cpp shapes/layers.cpp shapes/reshaping.cpp shapes/shapes.cpp shapes/site.cpp
  text/annotations.cpp text/parse.cpp text/print.cpp
  wire/validate.cpp wire/wire.cpp
  write/binary_file.cpp write/data_names.cpp write/model_writer.cpp write/node_writer.cpp write/prepare.cpp
  write/namesakes.cpp write/tensors.cpp write/types.cpp
  LINK rulec_files PRIVATE rulec_rewrite rulec_onnx_evaluate rulec_libonnx)
target_include_directories(rulec_onnx SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
