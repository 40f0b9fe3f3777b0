#include "mesh/grid_source.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "domain/templates.h"
#include "model/nonbonded.h"
#include "model/oversized_mesh.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::mesh {
namespace {

constexpr int lowest_order = 4, highest_order = 6;

void check(const GridLayout& grid, int order) {
    const auto [x, y, z] = grid.points;
    if (order < lowest_order || order > highest_order) {
        throw InputError(format("pme-order {} is not supported: it must be from {} to {}", order,
                                lowest_order, highest_order));
    }
    if (std::min({x, y, z}) < order) {
        throw InputError(
            format("the PME grid {} x {} x {} is too small for pme-order {}", x, y, z, order));
    }
    if (static_cast<double>(grid.plane_floats()) * z > std::numeric_limits<int>::max()) {
        refuse_oversized_mesh(grid.points, grid.bytes(), "it has more than 2^31 points");
    }
}

/// The finest unit at which one term stays below 2^22 counts and a point's sum below 2^31.
float fixed_point_unit_of(const GridSource& grid_source, const System& system) {
    constexpr double largest_weight = 0.3;  // (2/3)^3, at order 4
    constexpr double unevenness = 64;       // of the densest cell against the mean, with room
    float strongest = 1e-6F;
    for (const float strength : grid_source.strengths)
        strongest = std::max(strongest, std::abs(strength));
    const auto [x, y, z] = grid_source.grid.points;
    const double atoms_per_cell = system.atom_count() / (static_cast<double>(x) * y * z);
    return static_cast<float>(
        strongest * std::max(largest_weight / 0x1p22, unevenness * atoms_per_cell / 0x1p31));
}

}  // namespace

gpu::Constants GridSource::constants() const {
    gpu::Constants constants;
    // A constant of the mesh's own in box.h keeps its kernels from joining others.
    if (cell_stretch != 1) constants.set("CELL_STRETCH", cell_stretch);
    return constants.set("GRID_X", grid.points[0])
        .set("GRID_Y", grid.points[1])
        .set("GRID_Z", grid.points[2])
        .set("PITCH", grid.pitch())
        .set("HAS_PERTURBED_ATOMS", has_perturbed_atoms)
        .set("DISPERSION", is_dispersion);
}

std::vector<GridSource> grid_sources_of(const System& system, const Settings& settings) {
    if (!settings.uses_mesh()) return {};
    const GridLayout grid{settings.mesh.grid};
    const int order = settings.mesh.order;
    check(grid, order);

    const NonbondedConstants constants(settings);
    std::vector<GridSource> grid_sources;
    const auto add = [&](bool is_dispersion, double beta, double prefactor, auto strength_of) {
        GridSource grid_source{grid, order, is_dispersion, beta, prefactor};
        grid_source.window_bandwidth = settings.mesh.window_bandwidth;
        if (!is_dispersion) grid_source.prolate = constants.prolate;
        grid_source.strengths =
            domain::per_template_atom(system, [&](const MoleculeType& type, int atom) {
                grid_source.has_perturbed_atoms |= type.atoms[atom].in_state_b.has_value();
                return static_cast<float>(strength_of(type.atoms[atom]));
            });
        grid_source.cell_stretch = settings.slab.mesh_stretch;
        grid_source.fixed_point_unit = fixed_point_unit_of(grid_source, system);
        grid_sources.push_back(grid_source);
    };
    if (constants.ewald) {
        add(false, constants.beta, constants.coulomb_prefactor,
            [](const Atom& atom) { return atom.charge; });
    }
    if (constants.lj_pme) {
        const std::vector<double> by_type = dispersion_charges(system.lennard_jones);
        add(true, constants.lj_beta, 1, [&](const Atom& atom) { return by_type[atom.type]; });
    }
    return grid_sources;
}

}  // namespace tessera::mesh
