add_subdirectory(prepare)
add_subdirectory(execute)
add_subdirectory(validate)
add_subdirectory(trace)
