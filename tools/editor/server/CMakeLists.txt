rulec_library(rulec_lsp completion.cpp describe.cpp document.cpp lookup.cpp message_input.cpp outline.cpp
              positions.cpp server.cpp
              LINK rulec_llvm PRIVATE rulec_formatter rulec_grammar rulec_lint rulec_llvm_lsp rulec_signature)
