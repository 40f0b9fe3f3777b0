#include "model/prepared_slab.h"

#include <numbers>

#include "model/nonbonded.h"
#include "model/update_groups.h"
#include "support/format.h"

namespace tessera {

int attractive_power(WallPotential potential) {
    if (potential == WallPotential::nine_three) return 3;
    return potential == WallPotential::ten_four ? 4 : 6;
}

LennardJones wall_coefficients(const System& system, const SlabSettings& slab, int wall, int type) {
    const auto [c6, c12] = system.lennard_jones(system.wall_types.at(wall), type);
    const double scale = std::numbers::pi * slab.densities[wall];
    // Integrals over the half-space behind the wall, or over its plane.
    if (slab.potential == WallPotential::nine_three) return {scale * c6 / 6, scale * c12 / 45};
    if (slab.potential == WallPotential::ten_four) return {scale * c6 / 2, scale * c12 / 5};
    return {c6, c12};
}

int energy_group_of_wall(const System& system, int wall) {
    return system.energy_groups.count() - 2 + wall;
}

std::string describe_atom_beyond_wall(int atom) {
    return format("atom {} is at or beyond a wall, which only a positive wall-r-linpot allows",
                  atom + 1);
}

std::vector<int> leaders_in_dipole(const MoleculeType& molecule) {
    const UpdateGroups division = divide_into_update_groups(molecule);
    std::vector<int> leaders;
    for (const int group : division.group_of_atom)
        leaders.push_back(division.groups[group].atoms[0]);
    for (const VirtualSite& site : molecule.sites)
        leaders[site.site] = leaders[site.parents.front()];
    return leaders;
}

DipoleConstants::DipoleConstants(const System& system, const Settings& settings)
    : strength_times_volume(2 * std::numbers::pi * NonbondedConstants(settings).coulomb_prefactor /
                            settings.slab.mesh_stretch) {
    constexpr double rounding = 1e-4;  // as in GROMACS
    system.for_each_atom([&](const Atom& atom, int) { net_charge += atom.charge; });
    if (std::abs(net_charge) <= rounding) net_charge = 0;
}

}  // namespace tessera
