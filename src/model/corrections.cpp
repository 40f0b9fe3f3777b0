#include "model/corrections.h"

#include <numbers>

#include "model/nonbonded.h"
#include "support/arithmetic.h"

namespace tessera {
namespace {

using std::numbers::pi;

/// The mean over all pairs that are not excluded. With LJ-PME, of what the grid does not cover.
LennardJones mean_parameters(const System& system, bool lj_pme) {
    const LennardJonesTable& table = system.lennard_jones;
    const std::vector<double> grid =
        lj_pme ? dispersion_charges(table) : std::vector<double>(table.types);
    LennardJones sum;
    double pairs = 0;
    const auto add = [&](int first, int second, double count) {
        sum.c6 += count * (table(first, second).c6 - grid[first] * grid[second]);
        sum.c12 += count * table(first, second).c12;
        pairs += count;
    };

    // Pairs are counted in both orders.
    std::vector<double> atoms_of_type(table.types);
    for (const MoleculeBlock& block : system.blocks) {
        const MoleculeType& molecule = system.molecule_types[block.type];
        for (const Atom& atom : molecule.atoms) atoms_of_type[atom.type] += block.count;
        for (int atom = 0; atom < size_of(molecule.exclusions); ++atom) {
            for (const int other : molecule.exclusions[atom]) {
                add(molecule.atoms[atom].type, molecule.atoms[other].type, -block.count);
            }
        }
    }
    for (int first = 0; first < table.types; ++first) {
        for (int second = 0; second < table.types; ++second) {
            add(first, second, atoms_of_type[first] * (atoms_of_type[second] - (first == second)));
        }
    }
    return pairs > 0 ? LennardJones{sum.c6 / pairs, sum.c12 / pairs} : LennardJones{};
}

template <class Function>
double simpson_integral(Function function, double from, double to) {
    constexpr int intervals = 1000;
    const double width = (to - from) / intervals;
    double sum = function(from) + function(to);
    for (int point = 1; point < intervals; ++point) {
        sum += (point % 2 == 1 ? 4 : 2) * function(from + point * width);
    }
    return sum * width / 3;
}

/// The integral over all space of what the modifier and the cut-off take from r^-power.
double missing_energy(int power, const PowerModifier& modifier, const NonbondedConstants& pairs) {
    const auto missing_in_shell = [&](double r) {
        const double t = r - pairs.switch_start, s = t * pairs.inverse_switch_width;
        if (pairs.lj_modifier == Modifier::potential_switch) {
            return r > 0 ? s * s * s * (10 - 15 * s + 6 * s * s) * std::pow(r, 2 - power) : 0;
        }
        return r * r * power * t * t * t * (modifier.quadratic / 3 + modifier.cubic * t / 4);
    };
    const double cutoff = pairs.lj_cutoff;
    const double shifted = -modifier.shift * std::pow(cutoff, 3) / 3;
    const double beyond = std::pow(cutoff, 3 - power) / (power - 3);
    return 4 * pi *
           (shifted + simpson_integral(missing_in_shell, pairs.switch_start, cutoff) + beyond);
}

/// For a shifted potential, GROMACS takes the cut-off at the next point of its table. That changes
/// the correction by 0.15% at most, and not at all for a cut-off of three decimals.
NonbondedConstants constants_for_dispersion(Settings settings) {
    constexpr double points_per_nm = 2000;
    VanDerWaalsSettings& lj = settings.van_der_waals;
    if (lj.modifier == Modifier::potential_shift) {
        lj.cutoff = std::ceil(lj.cutoff * points_per_nm) / points_per_nm;
    }
    return NonbondedConstants(settings);
}

void add_dispersion(Corrections& corrections, const System& system, const NonbondedConstants& pairs,
                    DispersionCorrection kind) {
    using enum DispersionCorrection;
    const double atoms = system.atom_count();
    const auto add_power = [&](int power, const PowerModifier& modifier, double coefficient) {
        const double per_pair = 0.5 * atoms * atoms * coefficient;
        corrections.dispersion.energy += per_pair * missing_energy(power, modifier, pairs);
        // The integral counts an atom's shift against itself.
        corrections.dispersion_constant += 0.5 * atoms * coefficient * modifier.shift;
        if (kind != energy_and_pressure && kind != all_energy_and_pressure) return;

        // By parts, a potential without a jump has this virial. A plain cut-off has the same forces
        // as the shifted potential.
        PowerModifier continuous = modifier;
        if (pairs.lj_modifier == Modifier::none) {
            continuous.shift = -std::pow(pairs.lj_cutoff, -power);
        }
        corrections.dispersion.virial -= 0.5 * per_pair * missing_energy(power, continuous, pairs);
    };
    const LennardJones mean = mean_parameters(system, pairs.lj_pme);
    add_power(6, pairs.dispersion, -mean.c6);
    if (kind == all_energy || kind == all_energy_and_pressure) {
        add_power(12, pairs.repulsion, mean.c12);
    }
}

}  // namespace

Corrections::Corrections(const System& system, const Settings& settings)
    : self_energies(system.energy_groups.count()) {
    const NonbondedConstants pairs(settings);
    const double on_mesh =
        pairs.prolate ? 0.5 * pairs.prolate->potential(0) : pairs.beta * std::numbers::inv_sqrtpi;
    const double per_squared_charge = -pairs.coulomb_prefactor * (on_mesh + 0.5 * pairs.c_rf);
    const double per_c6 = std::pow(pairs.lj_beta, 6) / 12;
    double total_charge = 0;
    system.for_each_atom([&](const Atom& atom, int index) {
        GroupPairEnergies& self = self_energies[system.energy_groups[index]];
        self.coulomb_short_range += per_squared_charge * square(atom.charge);
        self.lj_short_range += per_c6 * system.lennard_jones(atom.type, atom.type).c6;
        total_charge += atom.charge;
    });

    if (pairs.ewald) {
        net_charge.energy =
            pairs.prolate ? -0.5 * pairs.coulomb_prefactor * square(total_charge) *
                                pairs.prolate->integral_of_remainder()
                          : -0.5 * pi * pairs.coulomb_prefactor * square(total_charge / pairs.beta);
        net_charge.virial = -0.5 * net_charge.energy;
    }
    const DispersionCorrection kind = settings.van_der_waals.dispersion_correction;
    corrects_dispersion = kind != DispersionCorrection::none;
    if (corrects_dispersion) {
        add_dispersion(*this, system, constants_for_dispersion(settings), kind);
    }
}

void Corrections::add_to(Potential& potential, const Box& box) const {
    const double volume = box.volume();
    Energies& energies = potential.energies;
    if (corrects_dispersion) {
        energies[energy_term::dispersion_correction] +=
            dispersion.energy / volume + dispersion_constant;
    }
    if (net_charge.energy != 0)
        energies[energy_term::coulomb_reciprocal] += net_charge.energy / volume;
    for (int axis = 0; axis < 3; ++axis) {
        potential.virial[axis][axis] += volume_terms().virial / volume;
    }

    const int groups = size_of(self_energies);
    for (int group = 0; group < groups; ++group) {
        const GroupPairEnergies& self = self_energies[group];
        energies[energy_term::coulomb_short_range] += self.coulomb_short_range;
        energies[energy_term::lj_short_range] += self.lj_short_range;
        if (potential.group_pairs.empty()) continue;
        GroupPairEnergies& pair = potential.group_pairs[group_pair_index(group, group, groups)];
        pair.coulomb_short_range += self.coulomb_short_range;
        pair.lj_short_range += self.lj_short_range;
    }
}

}  // namespace tessera
