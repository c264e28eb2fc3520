// The built-in functions: all that the interpreter and generated matchers call.
//
// Arguments and results are one word each. A function that returns `std::optional` declines the match by
// returning nothing. Each is safe to call with any arguments of its types, since decision trees reorder them.
#pragma once

#include "runtime/builtins/building.h"
#include "runtime/builtins/dims.h"
#include "runtime/builtins/host_calls.h"
#include "runtime/builtins/inlining.h"
#include "runtime/builtins/items.h"
#include "runtime/builtins/lists.h"
#include "runtime/builtins/matching.h"
#include "runtime/builtins/optionals.h"
#include "runtime/builtins/scalars.h"
#include "runtime/builtins/sizes.h"
#include "runtime/builtins/strings.h"
#include "runtime/builtins/tensors.h"
#include "runtime/builtins/values.h"
