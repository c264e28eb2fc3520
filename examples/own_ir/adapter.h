#pragma once

#include "network.h"

#include <rulec/rulec.h>

/// Applies `rules` to `network`, and says what they added and removed. Other layers stay the same objects.
rulec::api::Result<std::vector<std::string>> optimize(Network& network,
                                                      const std::vector<rulec::api::Rules>& rules);
