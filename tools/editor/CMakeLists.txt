add_subdirectory(formatter)
add_subdirectory(lint)
add_subdirectory(server)
