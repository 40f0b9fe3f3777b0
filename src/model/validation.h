#pragma once

#include <optional>
#include <vector>

#include "model/box.h"
#include "model/finding.h"
#include "model/settings.h"
#include "model/system.h"

namespace tessera {

/// Checks what a system, its settings and its box mean together, whichever reader made them. A
/// reader that has failed on one of them passes an empty system, or no box.
Findings validate(const System& system, const Settings& settings, const std::optional<Box>& box);

/// Checks the positions that a simulation starts from. Their virtual sites may be stale. The
/// energy of these positions is right only if all findings are notes.
Findings validate_positions(const System& system, const Settings& settings, const Box& box,
                            std::vector<Vec3> positions);

}  // namespace tessera
