cmake_minimum_required(VERSION 3.25)
project(service LANGUAGES CXX)

find_package(rulec REQUIRED)

add_executable(serve serve.cpp)
target_link_libraries(serve PRIVATE rulec::builtin rulec::onnx)
