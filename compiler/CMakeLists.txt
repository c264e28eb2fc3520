add_subdirectory(source)
add_subdirectory(syntax)
add_subdirectory(check)
add_subdirectory(plan)
add_subdirectory(emit)
add_subdirectory(graph_text)

rulec_library(rulec_compiler compile.cpp LINK rulec_emit rulec_registry)
