#pragma once

#include <vector>

#include "domain/decomposition.h"
#include "domain/layout.h"

namespace tessera::domain {

/// The bounding box of a rank's atoms. Without atoms, `lower` is far above `upper`.
struct Extent {
    Vec3 lower, upper;
};

/// Where other ranks need this rank's atoms for pairs within the radius.
///
/// Seen through all periodic images, domains are ordered by (image along c, slab, image along b,
/// row, image along a, place in the row). A rank imports from the domains after its own, so of two
/// domains exactly one has their pairs, and no pair is between two halo atoms.
std::vector<Zone> export_zones(const Decomposition& decomposition,
                               const std::vector<Extent>& extents, int rank, const Box& box,
                               double radius);

}  // namespace tessera::domain
