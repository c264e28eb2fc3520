# Lets pip and FetchContent build rulec on a machine that has none of its libraries, the way ./dev does.

if(NOT RULEC_FETCH_DEPENDENCIES)
  return()
endif()

# These builds often start from a fresh copy of the source, so the folder may be kept elsewhere.
set(rulec_deps "${rulec_SOURCE_DIR}/.deps")
if(DEFINED ENV{RULEC_DEPS} AND NOT EXISTS "${rulec_deps}")
  file(MAKE_DIRECTORY "$ENV{RULEC_DEPS}")
  file(CREATE_LINK "$ENV{RULEC_DEPS}" "${rulec_deps}" SYMBOLIC)
endif()

# pip isolates a build through PYTHONPATH, which would hide from the installed Python its own pip.
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
execute_process(COMMAND "${CMAKE_COMMAND}" -E env --unset=PYTHONPATH "${Python3_EXECUTABLE}" dev deps
                WORKING_DIRECTORY "${rulec_SOURCE_DIR}" COMMAND_ERROR_IS_FATAL ANY)
list(PREPEND CMAKE_PREFIX_PATH "${rulec_deps}/onnx" "${rulec_deps}/env")
