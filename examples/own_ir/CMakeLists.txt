cmake_minimum_required(VERSION 3.25)
project(own_ir LANGUAGES CXX)

find_package(rulec REQUIRED)

rulec_add_rules(passes FILES passes.rules)

add_executable(tiny_runtime adapter.cpp main.cpp)
target_link_libraries(tiny_runtime PRIVATE passes)
