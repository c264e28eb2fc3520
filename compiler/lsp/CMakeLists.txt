rulec_library(rulec_lsp completion.cpp describe.cpp document.cpp highlighting.cpp lookup.cpp server.cpp
              LINK rulec_llvm PRIVATE rulec_formatter rulec_grammar rulec_lint $<TARGET_FILE:LLVMSupportLSP> rulec_llvm)
