// The public API: all of `rulec::api`. Source that uses only this keeps compiling in later releases.
#pragma once

#include "rulec/builder.h"
#include "rulec/compiler.h"
#include "rulec/formats.h"
#include "rulec/host_functions.h"
#include "rulec/limits.h"
#include "rulec/model.h"
#include "rulec/result.h"
#include "rulec/rules.h"
