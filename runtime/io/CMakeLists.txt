add_subdirectory(files)
add_subdirectory(zip)
add_subdirectory(flatbuffer)
add_subdirectory(printing)
