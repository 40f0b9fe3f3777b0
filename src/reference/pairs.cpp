#include "reference/pairs.h"

#include <thread>

#include "model/corrections.h"
#include "model/pair_potential.h"
#include "reference/cell_list.h"
#include "support/arithmetic.h"

namespace tessera::reference {
namespace {

/// Fewer would not repay starting a thread.
constexpr int atoms_per_thread = 500;

void add_share(Evaluation& total, const Evaluation& share) {
    for (int atom = 0; atom < size_of(total.forces); ++atom)
        total.forces[atom] += share.forces[atom];
    Potential& potential = total.potential;
    potential.virial += share.potential.virial;
    for (const EnergyTerm term : {energy_term::lj_short_range, energy_term::coulomb_short_range}) {
        potential.energies[term] += share.potential.energies[term];
    }
    for (int pair = 0; pair < size_of(potential.group_pairs); ++pair) {
        const GroupPairEnergies& part = share.potential.group_pairs[pair];
        potential.group_pairs[pair].lj_short_range += part.lj_short_range;
        potential.group_pairs[pair].coulomb_short_range += part.coulomb_short_range;
    }
}

}  // namespace

struct Pairs::Value {
    PairValue lj, coulomb;
};

Pairs::Pairs(const System& system, const Settings& settings)
    : system_(system),
      constants_(settings),
      dispersion_charges_(dispersion_charges(system.lennard_jones)) {
    system.for_each_molecule([&](const MoleculeType& type, int first_atom) {
        for (int atom = 0; atom < size_of(type.atoms); ++atom) {
            particles_.push_back({type.atoms[atom].charge, type.atoms[atom].type,
                                  type.atoms[atom].in_state_b.has_value(), first_atom,
                                  type.exclusions.empty() ? nullptr : &type.exclusions[atom]});
        }
    });
}

bool Pairs::excludes(int atom, int other) const {
    const Particle& particle = particles_[atom];
    return particle.molecule_start == particles_[other].molecule_start && particle.exclusions &&
           std::ranges::binary_search(*particle.exclusions, other - particle.molecule_start);
}

Pairs::Value Pairs::evaluate(int atom, int other, double r2) const {
    const Particle &first = particles_[atom], &second = particles_[other];
    if (first.is_perturbed || second.is_perturbed) return {};
    const bool excluded = excludes(atom, other);
    Value value;

    const double charges = first.charge * second.charge;
    if (charges != 0 && r2 < square(constants_.coulomb_cutoff)) {
        const PairValue unit = coulomb_potential(constants_, r2, excluded);
        value.coulomb = {charges * unit.energy, charges * unit.force};
    }
    if (r2 >= square(constants_.lj_cutoff)) return value;

    if (!excluded) {
        value.lj =
            lennard_jones_potential(constants_, system_.lennard_jones(first.type, second.type), r2);
    }
    // Atoms on one spot have no direction to push in, which must not pass for no force.
    if (r2 == 0 && !excluded) {
        for (PairValue* part : {&value.lj, &value.coulomb}) {
            if (part->force != 0) *part = {HUGE_VAL, HUGE_VAL};
        }
    }
    if (constants_.lj_pme) {
        const double c6 = dispersion_charges_[first.type] * dispersion_charges_[second.type];
        const PairValue grid = lennard_jones_grid_correction(constants_, r2);
        value.lj.energy += c6 * (grid.energy + (excluded ? 0 : constants_.lj_grid_shift));
        value.lj.force += c6 * grid.force;
    }
    return value;
}

void Pairs::add_partners(Evaluation& result, const CellList& cells, int atom) const {
    const AtomGroups& groups = system_.energy_groups;
    Potential& potential = result.potential;
    double& lj_energy = potential.energies[energy_term::lj_short_range];
    double& coulomb_energy = potential.energies[energy_term::coulomb_short_range];
    Matrix3 moments{};
    cells.for_each_partner(atom, [&](int other, Vec3 separation) {
        const Value value = evaluate(atom, other, dot(separation, separation));
        const Vec3 force = (value.lj.force + value.coulomb.force) * separation;
        result.forces[atom] += force;
        result.forces[other] -= force;
        moments += outer(separation, force);
        lj_energy += value.lj.energy;
        coulomb_energy += value.coulomb.energy;
        if (potential.group_pairs.empty()) return;

        GroupPairEnergies& pair =
            potential.group_pairs[group_pair_index(groups[atom], groups[other], groups.count())];
        pair.lj_short_range += value.lj.energy;
        pair.coulomb_short_range += value.coulomb.energy;
    });
    potential.virial += -0.5 * moments;
}

void Pairs::add_to(Evaluation& result, const State& state) {
    const int atoms = size_of(particles_);
    const CellList cells(state.box, state.positions,
                         std::max(constants_.coulomb_cutoff, constants_.lj_cutoff));
    const int cores = static_cast<int>(std::thread::hardware_concurrency());
    const int threads = std::max(1, std::min(cores, atoms / atoms_per_thread));
    const auto add_every_nth = [&](Evaluation& sum, int first) {
        for (int atom = first; atom < atoms; atom += threads) add_partners(sum, cells, atom);
    };

    std::vector<Evaluation> shares(threads - 1);
    {
        std::vector<std::jthread> workers;
        for (Evaluation& share : shares) {
            share.forces.resize(atoms);
            share.potential.group_pairs.resize(result.potential.group_pairs.size());
            workers.emplace_back(add_every_nth, std::ref(share), size_of(workers) + 1);
        }
        add_every_nth(result, 0);
    }
    for (const Evaluation& share : shares) add_share(result, share);
}

void Pairs::find_stronger(StrongestForce& strongest, int atom, const State& state) const {
    for (int other = 0; other < size_of(particles_); ++other) {
        const double r =
            length(state.box.nearest_image(state.positions[atom] - state.positions[other]));
        if (other == atom || !std::isfinite(r)) continue;
        const Value value = evaluate(atom, other, square(r));
        const auto consider = [&](EnergyTerm term, PairValue part) {
            // Atoms on top of each other have no direction to push in, but they are the culprits.
            const double force = std::abs(part.force) * std::max(r, 1e-18);
            if (strongest.yields_to(force)) strongest = {term, {atom, other}, force};
        };
        consider(energy_term::lj_short_range, value.lj);
        consider(energy_term::coulomb_short_range, value.coulomb);
    }
}

}  // namespace tessera::reference
