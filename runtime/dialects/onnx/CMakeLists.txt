add_subdirectory(ops)

include(dialect/op_list.cmake)
set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
rulec_write_onnx_op_list("${generated}/onnx_op_list.inc")

add_executable(rulec-onnx-schemas dialect/write_schemas.cpp dtypes.cpp)
rulec_configure_target(rulec-onnx-schemas)
target_link_libraries(rulec-onnx-schemas PRIVATE rulec_ir rulec_libonnx)
target_include_directories(rulec-onnx-schemas SYSTEM PRIVATE "${generated}")
set(schemas "${generated}/onnx_schemas.inc")
add_custom_command(
  OUTPUT "${schemas}"
  COMMAND rulec-onnx-schemas "${schemas}.new"
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${schemas}.new" "${schemas}"
  DEPENDS rulec-onnx-schemas
  COMMENT "Converting ONNX's schemas"
  VERBATIM)

rulec_library(rulec_onnx "${schemas}"
  checker.cpp onnx.cpp op_identity.cpp preparation.cpp versions.cpp
  dialect/catalog.cpp dialect/complete_types.cpp dialect/definitions.cpp dialect/dialect.cpp dialect/evaluate.cpp
  dialect/inference.cpp dialect/narrow_floats.cpp dialect/numerics.cpp
  dialect/parameters.cpp dialect/protos.cpp dialect/tied_weights.cpp
  execute/custom_ops.cpp execute/onnx_probe.cpp execute/onnx_runtime.cpp
  opset/changes.cpp opset/conversion.cpp opset/convert.cpp opset/resize.cpp
  read/attributes.cpp read/function_attributes.cpp read/graph_reader.cpp read/model_reader.cpp read/outline.cpp
  read/claims.cpp read/subgraph_records.cpp read/tensors.cpp read/types.cpp
  text/annotations.cpp text/parse.cpp text/print.cpp
  wire/encoder.cpp wire/validate.cpp wire/wire.cpp
  write/binary_file.cpp write/data_names.cpp write/model_writer.cpp write/node_writer.cpp write/prepare.cpp
  write/namesakes.cpp write/tensors.cpp write/types.cpp
  LINK rulec_files PRIVATE rulec_bodies rulec_onnx_ops rulec_libonnx)
target_include_directories(rulec_onnx SYSTEM PRIVATE "${generated}")

# ONNX Runtime is loaded only when a model has to run.
find_path(ONNXRUNTIME_INCLUDE_DIR onnxruntime_c_api.h PATH_SUFFIXES onnxruntime onnxruntime/core/session REQUIRED)
find_library(ONNXRUNTIME_LIBRARY onnxruntime REQUIRED)
target_include_directories(rulec_onnx SYSTEM PRIVATE "${ONNXRUNTIME_INCLUDE_DIR}")
set_source_files_properties(execute/onnx_runtime.cpp PROPERTIES COMPILE_DEFINITIONS
                            RULEC_ONNXRUNTIME_LIBRARY="${ONNXRUNTIME_LIBRARY}")
