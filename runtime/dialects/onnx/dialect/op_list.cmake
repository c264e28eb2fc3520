# Writes one RULEC_ONNX_OP(set, version, type) line for each schema that ONNX's operator sets declare, sorted
# by type and then by version. ONNX's registry would not name the functions that build them.
function(rulec_write_onnx_op_list output)
  get_target_property(include_dirs ONNX::onnx INTERFACE_INCLUDE_DIRECTORIES)
  find_path(ONNX_DEFS_DIR operator_sets.h HINTS ${include_dirs} PATH_SUFFIXES onnx/defs REQUIRED)

  set(rows "")
  foreach(header operator_sets.h operator_sets_ml.h operator_sets_preview.h)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${ONNX_DEFS_DIR}/${header}")
    file(READ "${ONNX_DEFS_DIR}/${header}" text)
    string(REPLACE "PREVIEW_OPERATOR_SET_SCHEMA_CLASS_NAME(" "OPERATOR_SET_SCHEMA_CLASS_NAME(OnnxPreview, "
                   text "${text}")
    string(REGEX MATCHALL "class ONNX_OPERATOR_SET_SCHEMA_CLASS_NAME\\([^)]*\\)" classes "${text}")
    list(TRANSFORM classes REPLACE ".*\\(([A-Za-z]+), ([0-9]+), ([A-Za-z0-9_]+)\\)" "\\3 \\1 \\2")
    list(APPEND rows ${classes})
  endforeach()

  list(REMOVE_DUPLICATES rows)
  list(SORT rows COMPARE NATURAL)
  list(TRANSFORM rows REPLACE "(.+) (.+) (.+)" "RULEC_ONNX_OP(\\2, \\3, \\1)")
  list(JOIN rows "\n" text)
  file(CONFIGURE OUTPUT "${output}" CONTENT "${text}\n")
endfunction()
