rulec_library(rulec_support huge_page_arena.cpp limits.cpp misspelling.cpp name.cpp text.cpp
              LINK rulec_llvm rulec_fmt)
