#include "model/validation_of_slab.h"

#include <optional>

#include "model/prepared_slab.h"

namespace tessera {
namespace {

void refuse_perturbations(const System& system, const Settings& settings, Findings& found) {
    bool changes_wall = false, has_charge = false;
    for (const MoleculeType& molecule : system.molecule_types) {
        for (const Atom& atom : molecule.atoms) {
            if (!atom.in_state_b) continue;
            const AtomState other = *atom.in_state_b;
            has_charge |= atom.charge != 0 || other.charge != 0;
            for (const int wall : system.wall_types) {
                changes_wall |=
                    system.lennard_jones(wall, atom.type) != system.lennard_jones(wall, other.type);
            }
        }
    }
    if (changes_wall) {
        found.push_back(
            {Severity::error, "nwall", "Tessera does not support walls with perturbed atom types"});
    }
    const SlabSettings& slab = settings.slab;
    if (has_charge && (slab.corrects_dipole || (slab.has_walls && settings.uses_mesh()))) {
        found.push_back(
            {Severity::error, slab.corrects_dipole ? "ewald-geometry" : "nwall",
             "Tessera does not support PME for a slab with perturbed atoms that have a charge"});
    }
}

}  // namespace

void validate_slab(const System& system, const Settings& settings, Findings& found) {
    const SlabSettings& slab = settings.slab;
    refuse_perturbations(system, settings, found);
    if (slab.has_walls && settings.motion_removal == MotionRemoval::angular) {
        found.push_back(
            {Severity::error, "comm-mode", "Tessera does not remove rotation between walls"});
    }
    if (slab.has_walls && settings.coulomb.method == Electrostatics::pme && !slab.corrects_dipole) {
        found.push_back({Severity::warning, "ewald-geometry",
                         "between walls, PME needs ewald-geometry = 3dc, or the slab feels the "
                         "dipoles of its images"});
    }
    if (slab.corrects_dipole && !slab.has_walls) {
        found.push_back({Severity::note, "ewald-geometry",
                         "without walls, 3dc needs a vacuum at both ends of the box along z, which "
                         "only rigid waters may cross"});
    }
    if (slab.corrects_dipole && settings.barostat.method != Barostat::none) {
        found.push_back({Severity::note, "ewald-geometry",
                         "as in GROMACS, the barostat does not feel the energy of 3dc"});
    }
}

void validate_heights(const System& system, const SlabSettings& slab, const Box& box,
                      std::span<const Vec3> positions, Findings& found) {
    if (!slab.has_walls || slab.linear_below > 0) return;
    std::optional<int> beyond;
    system.for_each_atom([&](const Atom& atom, int index) {
        const double z = positions[index].z;
        if (beyond || (z > 0 && z < box.c.z)) return;
        if (wall_coefficients(system, slab, z > 0 ? 1 : 0, atom.type) != LennardJones{})
            beyond = index;
    });
    if (beyond)
        found.push_back({Severity::error, "wall-r-linpot", describe_atom_beyond_wall(*beyond)});
}

}  // namespace tessera
