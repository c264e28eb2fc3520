# A project of its own, since nothing else may depend on MLIR.
cmake_minimum_required(VERSION 3.26)
project(mlir_rewriter LANGUAGES C CXX)

find_package(MLIR CONFIG REQUIRED)
add_executable(mlir_rewriter main.cpp)
target_compile_features(mlir_rewriter PRIVATE cxx_std_20)
target_include_directories(mlir_rewriter SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
# MLIR needs the C++ library that came with it.
target_link_directories(mlir_rewriter PRIVATE ${LLVM_LIBRARY_DIRS})
target_link_libraries(mlir_rewriter PRIVATE MLIRParser MLIRPDLDialect MLIRRewrite MLIRTransformUtils)
