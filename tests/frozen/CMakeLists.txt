cmake_minimum_required(VERSION 3.25)
project(client LANGUAGES CXX)

find_package(rulec 0.1 REQUIRED)

rulec_add_rules(client_rules NAME mine FILES client.rules)
add_executable(client client.cpp)
target_link_libraries(client PRIVATE client_rules rulec::builtin rulec::compiler)
