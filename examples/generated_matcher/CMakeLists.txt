cmake_minimum_required(VERSION 3.25)
project(generated_matcher LANGUAGES CXX)

find_package(rulec REQUIRED)

rulec_add_rules(cleanup FILES rules/layout.rules rules/no_ops.rules)
rulec_add_rules(fusion FILES rules/batch_norm.rules)

add_executable(optimize optimize.cpp)
target_link_libraries(optimize PRIVATE cleanup fusion rulec::onnx)
