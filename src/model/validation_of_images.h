#pragma once

#include <span>

#include "model/box.h"
#include "model/finding.h"
#include "model/settings.h"
#include "model/system.h"

namespace tessera {

/// Perturbed terms act between nearest images. This finds those that reach too far for that.
void validate_perturbed_images(const System& system, const Settings& settings, const Box& box,
                               std::span<const Vec3> positions, Findings& found);

}  // namespace tessera
