#pragma once

#include <span>

#include "model/finding.h"
#include "model/settings.h"
#include "model/system.h"

namespace tessera {

void validate_slab(const System& system, const Settings& settings, Findings& found);

/// Finds an atom that starts where a wall's potential has no value.
void validate_heights(const System& system, const SlabSettings& slab, const Box& box,
                      std::span<const Vec3> positions, Findings& found);

}  // namespace tessera
