#include "builtin.h"

#include "rulec/rules.h"

rulec::api::Rules rulec::api::builtinRules() { return rules::builtin; }
