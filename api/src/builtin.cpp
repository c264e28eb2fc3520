#include "builtin.h"

#include "api/src/state.h"

rulec::api::Rules rulec::api::builtinRules() { return detail::Access::named(rules::builtin, "builtin"); }
