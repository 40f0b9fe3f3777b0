#include "search/missed_pairs.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <tuple>

#include "model/pair_potential.h"
#include "model/units.h"
#include "search/layout.h"
#include "support/arithmetic.h"

namespace tessera::search {
namespace {

using std::numbers::pi;

/// Fits a cubic to a potential just inside its cut-off.
template <class Energy>
std::array<double, 4> expand_inward(double cutoff, Energy energy) {
    const double h = 1e-3 * cutoff;
    const double v0 = energy(cutoff), v1 = energy(cutoff - h), v2 = energy(cutoff - 2 * h), v3 = energy(cutoff - 3 * h);
    return {v0, (-11 * v0 + 18 * v1 - 9 * v2 + 2 * v3) / (6 * h), (2 * v0 - 5 * v1 + 4 * v2 - v3) / (h * h),
            (-v0 + 3 * v1 - 3 * v2 + v3) / (h * h * h)};
}

/// The mean of (d - buffer)^n / n! over the normal displacements d that exceed the buffer, for n from
/// 1 to 4. Weighted by a potential's derivatives, they sum to the energy of the missed pairs.
std::array<double, 4> overshoot_moments(double buffer, double variance) {
    const double sigma = std::sqrt(variance), z = buffer / sigma;
    const double tail = 0.5 * std::erfc(z / std::numbers::sqrt2);
    std::array<double, 4> moments{};
    moments[0] = sigma * std::exp(-0.5 * z * z) / std::sqrt(2 * pi) - buffer * tail;
    moments[1] = (variance * tail - buffer * moments[0]) / 2;
    moments[2] = (variance * moments[0] - buffer * moments[1]) / 3;
    moments[3] = (variance * moments[1] - buffer * moments[2]) / 4;
    return moments;
}

struct Mobility {
    double mass = 0, partner_mass = 0, bond_length = 0;
};

std::vector<Mobility> mobilities(const MoleculeType& molecule) {
    std::vector<Mobility> result;
    for (const Atom& atom : molecule.atoms) result.push_back({atom.mass});
    const auto tie = [&](int first, int second, double length) {
        for (const auto& [atom, partner] : {std::pair(first, second), std::pair(second, first)}) {
            const double mass = molecule.atoms[partner].mass;
            if (mass > result[atom].partner_mass) result[atom] = {result[atom].mass, mass, length};
        }
    };
    for (const Constraint& bond : molecule.constraints) tie(bond.atoms[0], bond.atoms[1], bond.length);
    for (const Settle& water : molecule.settles) {
        tie(water.oxygen, water.oxygen + 1, water.oh_length);
        tie(water.oxygen, water.oxygen + 2, water.oh_length);
    }
    // A site moves like a free atom: of the mass that its weights give, or else of its lightest parent.
    for (const VirtualSite& site : molecule.sites) {
        double inverse_mass = 0;
        for (int k = 0; k < size_of(site.parents); ++k) {
            const double parent = 1 / result[site.parents[k]].mass;
            inverse_mass = site.kind == SiteKind::weighted ? inverse_mass + square(site.parameters[k]) * parent
                                                           : std::max(inverse_mass, parent);
        }
        result[site.site] = {1 / inverse_mass};
    }
    return result;
}

/// The share of pairs just beyond the radius that a list really lacks. The others are there because
/// another atom of the cluster is nearer: only the surface of the union of its spheres counts, and the
/// atoms that are within a typical displacement of being the nearest.
double unlisted_share(double density, double radius, double sigma) {
    const double edge = std::cbrt(double{CLUSTER_SIZE} / density);
    const double surface = square(1 + cluster_reach(density) / radius) / double{CLUSTER_SIZE};
    return std::min(1.0, surface * (1 + 0.5 * sigma * double{CLUSTER_SIZE} / edge));
}

}  // namespace

double cluster_reach(double density) {
    return 0.47 * std::cbrt(double{CLUSTER_SIZE} / density);
}

MissedPairs::MissedPairs(const System& system, const Settings& settings, const StartConditions& conditions)
    : table_(system.lennard_jones), constants_(settings), conditions_(conditions), time_step_(settings.time_step), atoms_(system.atom_count()) {
    std::vector<double> copies(system.molecule_types.size());
    for (const MoleculeBlock& block : system.blocks) copies[block.type] += block.count;
    std::map<std::tuple<int, double, double>, AtomClass> classes;
    for (int type = 0; type < size_of(copies); ++type) {
        const MoleculeType& molecule = system.molecule_types[type];
        const std::vector<Mobility> mobility = mobilities(molecule);
        for (int index = 0; index < size_of(molecule.atoms); ++index) {
            const auto [mass, partner_mass, bond_length] = mobility[index];
            const Atom& atom = molecule.atoms[index];
            AtomClass& alike = classes[{atom.type, mass, partner_mass}];
            alike = {atom.type, mass, partner_mass, std::max(bond_length, alike.bond_length),
                     alike.count + copies[type], alike.total_charge + copies[type] * std::abs(atom.charge)};
        }
    }
    for (const auto& [key, alike] : classes) classes_.push_back(alike);

    coulomb_ = expand_inward(constants_.coulomb_cutoff, [&](double r) { return coulomb_potential(constants_, r * r).energy; });
    dispersion_ = expand_inward(constants_.lj_cutoff, [&](double r) {
        const double grid = constants_.lj_pme ? lennard_jones_grid_correction(constants_, r * r).energy : 0;
        return lennard_jones_potential(constants_, {1, 0}, r * r).energy + grid + constants_.lj_grid_shift;
    });
    repulsion_ = expand_inward(constants_.lj_cutoff, [&](double r) { return lennard_jones_potential(constants_, {0, 1}, r * r).energy; });
}

/// Along one direction. A constrained atom moves with the pair's centre of mass and turns around it,
/// which cannot take it further than across a sphere.
double MissedPairs::variance(const AtomClass& atoms, double time) const {
    const double spread = units::boltzmann * conditions_.temperature * square(time);
    const double pair_mass = atoms.mass + atoms.partner_mass;
    if (atoms.partner_mass == 0) return spread / pair_mass;
    const double arm_squared = square(atoms.bond_length * atoms.partner_mass / pair_mass);
    const double turning = spread * atoms.partner_mass / (atoms.mass * pair_mass);
    return spread / pair_mass + 1 / (1 / turning + 1 / arm_squared);
}

ListError MissedPairs::error(double radius, int steps) const {
    if (steps <= 1) return {};
    const double age = (steps - 1) * time_step_;
    double energy = 0, virial = 0;
    for (int i = 0; i < size_of(classes_); ++i) {
        for (int j = 0; j <= i; ++j) {
            const AtomClass &first = classes_[i], &second = classes_[j];
            const double spread = variance(first, age) + variance(second, age);
            const auto coulomb_moments = overshoot_moments(radius - constants_.coulomb_cutoff, spread);
            const auto lj_moments = overshoot_moments(radius - constants_.lj_cutoff, spread);
            const LennardJones lj = table_(first.type, second.type);
            double coulomb = 0, lennard_jones = 0, force = 0;
            for (int n = 0; n < 4; ++n) {
                const double derivative = lj.c6 * dispersion_[n] + lj.c12 * repulsion_[n];
                coulomb += coulomb_[n] * coulomb_moments[n];
                lennard_jones += derivative * lj_moments[n];
                if (n > 0) force += derivative * lj_moments[n - 1];
            }
            const double share = (i == j ? 0.5 : 1) * unlisted_share(conditions_.density, radius, std::sqrt(spread));
            const double pairs = first.count * second.count;
            energy += share * (std::abs(coulomb) * first.total_charge * second.total_charge + std::abs(lennard_jones) * pairs);
            virial += share * std::abs(force) * constants_.lj_cutoff * pairs;
        }
    }
    const double shell = 4 * pi * square(radius) * conditions_.density / square(atoms_);
    return {shell * energy / (steps * time_step_), shell * virial * conditions_.density / 3 * units::bar_per_energy_density};
}

double MissedPairs::smallest_radius(int steps, ListError allowed) const {
    constexpr double resolution = 1e-3;
    const double cutoff = std::max(constants_.coulomb_cutoff, constants_.lj_cutoff);
    const auto suffices = [&](double buffer) {
        const ListError estimate = error(cutoff + buffer, steps);
        return !(estimate.drift > allowed.drift || estimate.pressure > allowed.pressure);
    };
    if (suffices(0)) return cutoff;
    double low = 0, high = 0.05 * cutoff;
    for (; !suffices(high); high *= 2) low = high;
    while (high - low > resolution * cutoff) {
        const double middle = (low + high) / 2;
        (suffices(middle) ? high : low) = middle;
    }
    return cutoff + high;
}

}  // namespace tessera::search
