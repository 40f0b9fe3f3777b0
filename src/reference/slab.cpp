#include "reference/slab.h"

#include "kernels/host_dialect.h"
#include "model/corrections.h"

#include "kernels/formulas/slab.h"

namespace tessera::reference {

void Walls::add_to(Evaluation& result, const State& state) {
    Potential& potential = result.potential;
    const AtomGroups& groups = system_.energy_groups;
    double energy = 0;
    system_.for_each_atom([&](const Atom& atom, int index) {
        for (const int wall : {0, 1}) {
            const LennardJones factors = wall_coefficients(system_, slab_, wall, atom.type);
            if (factors == LennardJones{}) continue;
            const double z = state.positions[index].z, distance = wall == 0 ? z : state.box.c.z - z;
            if (distance <= 0 && slab_.linear_below <= 0)
                result.obstacle = describe_atom_beyond_wall(index);
            const WallPush push = wall_push(attractive_power(slab_.potential), factors.c6,
                                            factors.c12, slab_.linear_below, distance);
            result.forces[index].z += wall == 0 ? push.force : -push.force;
            potential.virial[2].z += push.virial;
            energy += push.energy;
            const int pair = group_pair_index(groups[index], energy_group_of_wall(system_, wall),
                                              groups.count());
            potential.group_pairs.at(pair).lj_short_range += push.energy;
        }
    });
    potential.energies[energy_term::lj_short_range] += energy;
}

DipoleCorrection::DipoleCorrection(const System& system, const Settings& settings)
    : system_(system), constants_(system, settings) {
    std::vector<std::vector<int>> by_type;
    for (const MoleculeType& type : system.molecule_types)
        by_type.push_back(leaders_in_dipole(type));
    system.for_each_molecule([&](const MoleculeType& type, int first) {
        for (const int leader : by_type[&type - system.molecule_types.data()])
            leaders_.push_back(first + leader);
    });
}

void DipoleCorrection::add_to(Evaluation& result, const State& state) {
    const auto height_of = [&](int atom) {
        const Vec3 leader = state.positions[leaders_[atom]];
        return state.box.wrapped(leader).z +
               state.box.nearest_image(state.positions[atom] - leader).z;
    };
    SlabMoments slab = {constants_.strength_times_volume / state.box.volume(), 0,
                        constants_.net_charge};
    system_.for_each_atom(
        [&](const Atom& atom, int index) { slab.dipole += atom.charge * height_of(index); });
    double energy = dipole_energy_of_slab(slab, state.box.c.z);
    system_.for_each_atom([&](const Atom& atom, int index) {
        result.forces[index].z += dipole_force(slab, atom.charge, height_of(index));
        energy += dipole_energy_of_atom(slab, atom.charge, height_of(index));
    });
    result.potential.energies[energy_term::coulomb_reciprocal] += energy;
}

}  // namespace tessera::reference
