# Each example is a project of its own. They are part of this build too, so that they get its warnings and
# its linter. The empty file makes their find_package(rulec) settle for the targets that exist already.
file(WRITE "${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/rulec-config.cmake" "")
add_compile_options(-O0 -Wall -Wextra)

add_subdirectory(generated_matcher)
add_subdirectory(host_function)
add_subdirectory(own_ir)
