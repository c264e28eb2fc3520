# Each example is a project of its own. They are part of this build too, so that they get its warnings and
# its linter. These two files make their find_package(rulec) settle for the targets that exist already.
file(WRITE "${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/rulec-config.cmake" "")
file(WRITE "${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/rulec-config-version.cmake" "set(PACKAGE_VERSION_COMPATIBLE TRUE)")
add_compile_options(-O0 -Wall -Wextra)

add_subdirectory(generated_matcher)
add_subdirectory(host_function)
add_subdirectory(own_ir)
add_subdirectory(service)
add_subdirectory(../tests/frozen frozen)
