add_subdirectory(support)
add_subdirectory(ir)
add_subdirectory(format)
add_subdirectory(eval)
add_subdirectory(rewrite)
add_subdirectory(driver)
add_subdirectory(builtins)
add_subdirectory(interpreter)
add_subdirectory(formats/onnx)

# All that a generated matcher needs. Formats are linked one by one.
add_library(rulec_runtime INTERFACE)
target_link_libraries(rulec_runtime INTERFACE rulec_builtins rulec_driver rulec_format)
add_library(rulec::runtime ALIAS rulec_runtime)
