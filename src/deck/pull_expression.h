#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/pull.h"

namespace tessera::deck {

/// Appends the operations that give a transformation coordinate, which counts from zero, its value.
/// Returns what is wrong with the expression; nothing if it is sound.
std::string compile_expression(std::string_view text, int coordinate,
                               std::vector<PullOperation>& operations);

}  // namespace tessera::deck
