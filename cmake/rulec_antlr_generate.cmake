find_program(RULEC_JAVA java REQUIRED)
find_file(ANTLR_JAR NAMES antlr4.jar antlr4-complete.jar PATH_SUFFIXES lib share/java REQUIRED)

# rulec_antlr_generate(TARGET grammars...)
#
# A static library of the lexer and parser for one combined grammar, or for NAMELexer.g4 and NAMEParser.g4.
# Its classes are in rulec::grammar, and its headers are included as "grammar/NAMEParser.h".
function(rulec_antlr_generate target)
  set(root "${CMAKE_CURRENT_BINARY_DIR}/generated")
  foreach(grammar IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH grammar)
    cmake_path(GET grammar STEM classes)
    if(NOT classes MATCHES "(Lexer|Parser)$")
      set(classes ${classes}Lexer ${classes}Parser)
    endif()
    list(APPEND grammars "${grammar}")
    foreach(class IN LISTS classes)
      list(APPEND generated "${root}/grammar/${class}.cpp" "${root}/grammar/${class}.h")
    endforeach()
  endforeach()

  add_custom_command(
    OUTPUT ${generated}
    COMMAND "${RULEC_JAVA}" -jar "${ANTLR_JAR}" -Dlanguage=Cpp -Werror -no-listener -no-visitor
            -package rulec::grammar -Xexact-output-dir -o "${root}/grammar" ${grammars}
    DEPENDS ${grammars}
    COMMENT "Generating the lexer and parser"
    VERBATIM)

  add_library(${target} STATIC ${generated})
  target_include_directories(${target} SYSTEM PUBLIC "$<BUILD_INTERFACE:${root}>")
  target_compile_options(${target} PRIVATE -w)
  target_link_libraries(${target} PUBLIC rulec_antlr)
endfunction()
