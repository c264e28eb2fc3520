// The built-in functions: all that the interpreter and generated matchers call.
//
// Arguments and results are one word each. A function that returns `std::optional` declines the match by
// returning nothing. Each is safe to call with any arguments of its types, since decision trees reorder them.
#pragma once

#include "runtime/engine/builtins/attributes.h"
#include "runtime/engine/builtins/building.h"
#include "runtime/engine/builtins/describing.h"
#include "runtime/engine/builtins/dims.h"
#include "runtime/engine/builtins/expanding.h"
#include "runtime/engine/builtins/host_calls.h"
#include "runtime/engine/builtins/inlining.h"
#include "runtime/engine/builtins/items.h"
#include "runtime/engine/builtins/lists.h"
#include "runtime/engine/builtins/matching.h"
#include "runtime/engine/builtins/optionals.h"
#include "runtime/engine/builtins/readers.h"
#include "runtime/engine/builtins/scalars.h"
#include "runtime/engine/builtins/screening.h"
#include "runtime/engine/builtins/sizes.h"
#include "runtime/engine/builtins/strings.h"
#include "runtime/engine/builtins/subgraphs.h"
#include "runtime/engine/builtins/tensors.h"
#include "runtime/engine/builtins/text_holes.h"
#include "runtime/engine/builtins/values.h"
