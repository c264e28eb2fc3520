// mlir_rewriter GRAPH OUT top-down|bottom-up ten|typed|PDL
//
// Rewrites a graph under MLIR's greedy driver, by a set of hand-written patterns or by those of a PDL file,
// and prints the seconds that the driver took.
#include "patterns.h"
#include "typed_patterns.h"

#include <llvm/Support/Format.h>
#include <mlir/Dialect/PDL/IR/PDL.h>
#include <mlir/Dialect/PDLInterp/IR/PDLInterp.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

#include <chrono>

namespace {

mlir::OwningOpRef<mlir::ModuleOp> parse(llvm::StringRef path, mlir::MLIRContext& context) {
  auto module = mlir::parseSourceFile<mlir::ModuleOp>(path, {&context, /*verifyAfterParse=*/false});
  if (!module)
    std::exit(1);
  return module;
}

void addPdl(mlir::RewritePatternSet& patterns, llvm::StringRef path) {
  mlir::PDLPatternModule module(parse(path, *patterns.getContext()));
  module.registerConstraintFunction("hasOneUse", [](mlir::PatternRewriter&, mlir::Value value) {
    return mlir::success(value.hasOneUse());
  });
  module.registerRewriteFunction(
      "compose", [](mlir::PatternRewriter&, mlir::Attribute inner, mlir::Attribute outer) -> mlir::Attribute {
        return net::compose(inner, outer);
      });
  patterns.add(std::move(module));
}

/// With all that the result does not need turned off, even the round that would confirm a fixed point.
mlir::GreedyRewriteConfig fastestConfig(bool isTopDown) {
  return mlir::GreedyRewriteConfig()
      .setUseTopDownTraversal(isTopDown)
      .setRegionSimplificationLevel(mlir::GreedySimplifyRegionLevel::Disabled)
      .enableFolding(false)
      .enableConstantCSE(false)
      .setMaxIterations(1);
}

} // namespace

int main(int argc, char** argv) {
  const std::vector<llvm::StringRef> arguments(argv + 1, argv + argc);
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  context.loadDialect<net::Dialect, mlir::pdl::PDLDialect, mlir::pdl_interp::PDLInterpDialect>();
  context.allowUnregisteredDialects();

  mlir::OwningOpRef<mlir::ModuleOp> graph = parse(arguments.at(0), context);
  mlir::RewritePatternSet patterns(&context);
  if (arguments.at(3) == "ten")
    net::addTen(patterns);
  else if (arguments[3] == "typed")
    net::addTyped(patterns);
  else
    addPdl(patterns, arguments[3]);
  const mlir::FrozenRewritePatternSet frozen(std::move(patterns));

  const auto start = std::chrono::steady_clock::now();
  std::ignore = applyPatternsGreedily(*graph, frozen, fastestConfig(arguments.at(2) == "top-down"));
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  llvm::outs() << llvm::format("%.6f\n", elapsed.count());

  std::error_code error;
  llvm::raw_fd_ostream out(arguments.at(1), error);
  graph->print(out, mlir::OpPrintingFlags().printGenericOpForm().assumeVerified());
  return error ? 1 : 0;
}
