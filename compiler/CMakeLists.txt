add_subdirectory(source)
add_subdirectory(syntax)
add_subdirectory(check)
add_subdirectory(plan)
add_subdirectory(emit)
add_subdirectory(graph_text)

rulec_library(rulec_compiler compile.cpp LINK rulec_emit rulec_registry)

add_executable(rulec-bodies compile_bodies.cpp)
rulec_configure_target(rulec-bodies)
target_link_libraries(rulec-bodies PRIVATE rulec_compiler)
get_property(stacks GLOBAL PROPERTY RULEC_STACKS)
rulec_name_list(rulec-bodies stacks.inc RULEC_STACK ${stacks})
