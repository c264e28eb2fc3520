# A project of its own, which ./dev builds once: ONNX and protobuf-lite as static, position-independent
# archives. Packaged builds of both are shared libraries; docs/building.md says why those do not suit.
#
# Takes ONNX_SOURCE (ONNX's source tree), PROTOBUF_SOURCE (protobuf's src/), and a protoc of the same version.
cmake_minimum_required(VERSION 3.26)
project(static_onnx LANGUAGES CXX)

set(CMAKE_BUILD_TYPE Release)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_LIBDIR lib)
set(CMAKE_INSTALL_MESSAGE NEVER)
# Nearly all of ONNX is straight-line code that fills in schemas, where -O2 only takes longer to compile.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")
add_compile_options(-w -ffunction-sections -fdata-sections "-ffile-prefix-map=${ONNX_SOURCE}/="
                    "-ffile-prefix-map=${PROTOBUF_SOURCE}/=")

set(protobuf_lite_sources
    any_lite arena arenastring arenaz_sampler extension_set generated_enum_util generated_message_tctable_lite
    generated_message_util implicit_weak_message inlined_string_field map message_lite parse_context
    repeated_field repeated_ptr_field wire_format_lite
    io/coded_stream io/io_win32 io/strtod io/zero_copy_stream io/zero_copy_stream_impl
    io/zero_copy_stream_impl_lite
    stubs/bytestream stubs/common stubs/int128 stubs/status stubs/statusor stubs/stringpiece stubs/stringprintf
    stubs/structurally_valid stubs/strutil stubs/time)
list(TRANSFORM protobuf_lite_sources REPLACE ".+" "${PROTOBUF_SOURCE}/google/protobuf/\\0.cc")
add_library(protobuf-lite STATIC ${protobuf_lite_sources})
target_compile_options(protobuf-lite PRIVATE -O2)
target_include_directories(protobuf-lite PUBLIC "$<BUILD_INTERFACE:${PROTOBUF_SOURCE}>")
set_target_properties(protobuf-lite PROPERTIES EXPORT_NAME libprotobuf-lite)
# Some sources leave protobuf's macros defined, and the next would refuse to define them again.
set_target_properties(protobuf-lite PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 UNITY_BUILD_CODE_AFTER_INCLUDE
                      "#ifdef PROTOBUF_NAMESPACE\n#include <google/protobuf/port_undef.inc>\n#endif")
install(TARGETS protobuf-lite EXPORT Protobuf INCLUDES DESTINATION include)
install(EXPORT Protobuf NAMESPACE protobuf:: FILE ProtobufConfig.cmake DESTINATION lib/cmake/Protobuf)
install(DIRECTORY "${PROTOBUF_SOURCE}/google" DESTINATION include FILES_MATCHING PATTERN *.h PATTERN *.inc)

# ONNX looks for no other protobuf when this target exists.
add_library(protobuf::libprotobuf-lite INTERFACE IMPORTED)
target_link_libraries(protobuf::libprotobuf-lite INTERFACE protobuf-lite)

find_program(ONNX_CUSTOM_PROTOC_EXECUTABLE protoc REQUIRED)
set(ONNX_ML ON)
set(ONNX_USE_LITE_PROTO ON)
set(ONNX_USE_UNITY_BUILD ON)
add_subdirectory("${ONNX_SOURCE}" onnx)
target_compile_options(onnx_proto PRIVATE -O2)
set_target_properties(onnx PROPERTIES UNITY_BUILD_BATCH_SIZE 26)
