#pragma once

#include <span>
#include <vector>

#include "model/box.h"
#include "model/system.h"

// Where virtual sites lie, in double precision on the host.
namespace tessera {

/// From the site's first parent to each of the others.
std::vector<Vec3> arms_of(const VirtualSite& site, const Box& box, std::span<const Vec3> molecule);

/// From the site's first parent to the site.
Vec3 offset_of(const VirtualSite& site, const std::vector<Vec3>& arms);

void construct_sites(const System& system, const Box& box, std::span<Vec3> positions);

}  // namespace tessera
