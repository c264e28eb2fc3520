add_subdirectory(formatter)
add_subdirectory(lint)
add_subdirectory(signature)
add_subdirectory(server)
