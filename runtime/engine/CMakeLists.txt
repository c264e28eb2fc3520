add_subdirectory(rewrite)
add_subdirectory(driver)
add_subdirectory(builtins)
add_subdirectory(interpreter)
