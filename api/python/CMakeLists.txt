find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind 3.1 CONFIG REQUIRED HINTS "${RULEC_BUNDLED}/nanobind/cmake")

# With nanobind's core in a package of its own, one module serves every Python from 3.10 on.
nanobind_add_module(rulec_python BACKEND_MODULE nanobind_backend NB_SUPPRESS_WARNINGS calls.cpp interruptible.cpp module.cpp)
rulec_configure_target(rulec_python)
target_link_libraries(rulec_python PRIVATE rulec::builtin rulec::compiler rulec_job)
set_target_properties(rulec_python PROPERTIES OUTPUT_NAME _native INSTALL_RPATH "$ORIGIN/lib/rulec"
                                              BUILD_WITH_INSTALL_RPATH ON)
target_compile_definitions(rulec_python PRIVATE RULEC_VERSION="${rulec_VERSION}")
