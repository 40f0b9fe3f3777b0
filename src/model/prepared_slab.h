#pragma once

#include <string>
#include <vector>

#include "model/settings.h"
#include "model/system.h"

namespace tessera {

/// The power of the distance in a wall's attraction. That of its repulsion is six more.
int attractive_power(WallPotential potential);

/// The factors of those two powers, between a wall and an atom type.
LennardJones wall_coefficients(const System& system, const SlabSettings& slab, int wall, int type);

/// The walls are the last two energy groups.
int energy_group_of_wall(const System& system, int wall);

std::string describe_atom_beyond_wall(int atom);

/// For each atom of a molecule, the one whose periodic image it takes in the dipole: the leader of
/// its update group, or of a site's first parent. A water at a face of the box thus stays whole.
std::vector<int> leaders_in_dipole(const MoleculeType& molecule);

/// What the dipole correction needs besides the positions: see formulas/slab.h.
struct DipoleConstants {
    DipoleConstants(const System& system, const Settings& settings);

    double strength_times_volume;  // of the box, not of the mesh's cell
    double net_charge = 0;
};

}  // namespace tessera
