#pragma once

#include "compiler/emit/cpp_text.h"

namespace rulec::emit {

std::string cppFunctionName(const plan::Plan& plan, unsigned index);

/// Prints a function of the plan as a member of the matcher's class.
void printFunction(const check::Program& program, const plan::Plan& plan, unsigned index, Mentions& mentions,
                   CodeWriter& out);

} // namespace rulec::emit
