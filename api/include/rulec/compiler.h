// What `rulec::compiler` adds: rules that are loaded at run time, and every format.
#pragma once

#include "rulec/rules.h"

namespace rulec::api {

/// Compiles files, and the `.rules` files under folders, together. An error holds all the diagnostics.
/// With a `dialect`, time is saved by skipping the files of others.
Result<Rules> loadRules(const std::vector<std::filesystem::path>& paths, std::string_view dialect = {},
                        const Limits& limits = {});

/// Compiles source text. It counts as the file `name`, for diagnostics and for finding its imports.
Result<Rules> parseRules(std::string_view text, std::string_view name = "<text>", const Limits& limits = {});

/// All that the `rulec` command reads and writes, chosen by extension. As bytes, it means ONNX.
const Format& anyFormat();

/// As `rulec --print` shows it. Values that lack a name get one.
std::string toText(Model& model);

} // namespace rulec::api
