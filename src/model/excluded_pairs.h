#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/box.h"
#include "model/settings.h"
#include "model/system.h"

// A mesh sums over all pairs, and the pair list takes the excluded ones out again. It can do so
// only within the cut-off, so an excluded pair beyond it keeps an interaction that it should lack.
// Pairs with a perturbed atom are exempt: model/perturbed_terms.h lists them at any distance.
namespace tessera {

/// An excluded pair that a mesh acts on: two charges with PME, or two dispersive atoms with LJ-PME.
struct MeshExclusion {
    std::array<int, 2> atoms{};  // ascending
    double cutoff = 0;           // the result is wrong from this distance on
};

/// For each molecule type, with its own atom indices. All are empty without a mesh.
std::vector<std::vector<MeshExclusion>> mesh_exclusions(const System& system,
                                                        const Settings& settings);

struct StretchedExclusion {
    MeshExclusion pair;  // with the system's atom indices
    double distance = 0;

    bool is_beyond_cutoff() const { return distance >= pair.cutoff; }
};

/// The pair whose distance is the largest share of its cut-off. Virtual sites must be in place.
std::optional<StretchedExclusion> most_stretched_exclusion(const System& system,
                                                           const Settings& settings, const Box& box,
                                                           std::span<const Vec3> positions);

/// Names the atoms, their distance and the cut-off.
std::string describe(const System& system, const StretchedExclusion& stretched);

}  // namespace tessera
