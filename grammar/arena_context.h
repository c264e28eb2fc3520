#pragma once

#include <ParserRuleContext.h>

#include <memory_resource>

namespace rulec::grammar {

/// The base of the generated contexts. The parser makes several for each token and frees them all at once
/// after each item, so they come from an arena. A parser must stay on one thread.
class ArenaContext : public antlr4::ParserRuleContext {
public:
  using ParserRuleContext::ParserRuleContext;

  static void* operator new(size_t size) {
    Arena& current = arena();
    ++current.liveContexts;
    return current.memory.allocate(size, alignof(ArenaContext));
  }

  static void operator delete(void* /*context*/) {
    Arena& current = arena();
    if (--current.liveContexts == 0)
      current.memory.release();
  }

private:
  struct Arena {
    std::pmr::monotonic_buffer_resource memory{size_t{32} * 1024};
    size_t liveContexts = 0;
  };

  static Arena& arena() {
    thread_local Arena instance;
    return instance;
  }
};

} // namespace rulec::grammar
