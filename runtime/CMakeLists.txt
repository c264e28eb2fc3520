add_subdirectory(support)
add_subdirectory(tensor)
add_subdirectory(kernels)
add_subdirectory(ir)
add_subdirectory(engine)
add_subdirectory(io)
add_subdirectory(dialects)
add_subdirectory(job)

# All that a generated matcher needs. Dialects are linked one by one.
add_library(rulec_runtime INTERFACE)
target_link_libraries(rulec_runtime INTERFACE rulec_driver rulec_files rulec_interpreter)
