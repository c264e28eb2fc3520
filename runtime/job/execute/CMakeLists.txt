find_path(ONNXRUNTIME_INCLUDE_DIR onnxruntime_c_api.h PATH_SUFFIXES onnxruntime onnxruntime/core/session REQUIRED)
find_library(ONNXRUNTIME_LIBRARY onnxruntime REQUIRED)

rulec_library(rulec_execute difference.cpp executor.cpp onnx_probe.cpp onnx_runtime.cpp scratch_folder.cpp
              LINK rulec_files rulec_ir PRIVATE rulec_kernels rulec_onnx)
target_include_directories(rulec_execute SYSTEM PRIVATE "${ONNXRUNTIME_INCLUDE_DIR}")
set_source_files_properties(onnx_runtime.cpp PROPERTIES COMPILE_DEFINITIONS
                            RULEC_ONNXRUNTIME_LIBRARY="${ONNXRUNTIME_LIBRARY}")
