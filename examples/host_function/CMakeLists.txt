cmake_minimum_required(VERSION 3.25)
project(host_function LANGUAGES CXX)

find_package(rulec REQUIRED)

add_executable(offload offload.cpp)
target_link_libraries(offload PRIVATE rulec::builtin rulec::compiler)
