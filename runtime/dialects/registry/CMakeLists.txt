list(TRANSFORM stacks PREPEND rulec_ OUTPUT_VARIABLE libraries)
rulec_library(rulec_registry registry.cpp LINK rulec_files PRIVATE ${libraries})
rulec_name_list(rulec_registry stacks.inc RULEC_STACK ${stacks})
