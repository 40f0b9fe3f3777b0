#include "model/terms.h"

namespace tessera {

TermShape shape_of(TermKind kind) {
    using enum EnergyTerm;
    static constexpr std::array<TermShape, term_kind_count> shapes = {{
        {2, 2, bond},
        {2, 2, g96_bond},
        {2, 3, morse},
        {2, 3, cubic_bond},
        {2, 0, connection},
        {2, 2, harmonic_potential},
        {2, 2, fene},
        {2, 4, restraint_potential},
        {3, 2, angle},
        {3, 2, g96_angle},
        {3, 3, bond_cross},
        {3, 4, bond_angle_cross},
        {3, 4, urey_bradley},
        {3, 6, quartic_angle},
        {3, 2, linear_angle},
        {3, 2, restricted_angle},
        {4, 3, proper_dihedral},
        {4, 2, improper_dihedral},
        {4, 6, ryckaert_bellemans},
        {4, 3, periodic_improper},
        {4, 6, fourier_dihedral},
        {4, 2, restricted_dihedral},
        {4, 6, bending_torsion},
        {5, 1, cmap},
        {2, 3, lj_14},
        {1, 3, position_restraint},
        {1, 3, flat_bottomed_restraint},
        {4, 3, dihedral_restraint},
    }};
    return shapes[static_cast<int>(kind)];
}

}  // namespace tessera
