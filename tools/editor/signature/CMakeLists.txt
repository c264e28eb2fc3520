# The bytecode of the shipped bodies keeps their text, but not that of their helpers.
file(GLOB bodies CONFIGURE_DEPENDS "${rulec_SOURCE_DIR}/runtime/dialects/*.rules"
     "${rulec_SOURCE_DIR}/runtime/dialects/*/bodies/*.rules")
rulec_library(rulec_body_files body_files.cpp LINK rulec_llvm)
rulec_embed_files(rulec_body_files body_files.inc ${bodies})

rulec_library(rulec_signature helper_texts.cpp reference.cpp signature.cpp LINK rulec_ir
              PRIVATE rulec_body_files rulec_compiler rulec_grammar rulec_registry)
