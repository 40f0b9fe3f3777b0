#include "search/missed_pairs.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <optional>
#include <tuple>

#include "model/units.h"
#include "search/layout.h"
#include "support/arithmetic.h"

namespace tessera::search {
namespace {

using std::numbers::pi;

/// The closest approach of two atoms, roughly, as a fraction of the cut-off.
constexpr double deepest = 0.55;
constexpr int profile_points = 256;

/// The estimate knows nothing of what is deeper, so no pair may get there within this many standard
/// deviations. It binds in a gas, where so few pairs are missed that the drift alone allows any
/// buffer.
constexpr double sigmas_to_core = 4;

/// The work grows with the square of the classes, so more than these are merged, in bins of mass.
constexpr int most_classes = 100;
constexpr double bins_per_doubling = 3;

constexpr int quadrature_points = 16;
constexpr double furthest_sigmas = 6;

struct Mobility {
    double mass = 0, partner_mass = 0, bond_length = 0;
};

std::vector<Mobility> mobilities(const MoleculeType& molecule) {
    constexpr double immovable = 1e30;
    std::vector<Mobility> result;
    const auto lightest = [](const Atom& atom) { return std::min(atom.mass, atom.state_b().mass); };
    for (const Atom& atom : molecule.atoms)
        result.push_back({atom.mass > 0 ? lightest(atom) : immovable});
    const auto tie = [&](int first, int second, double length) {
        for (const auto& [atom, partner] : {std::pair(first, second), std::pair(second, first)}) {
            const double mass = lightest(molecule.atoms[partner]);
            if (mass > result[atom].partner_mass) result[atom] = {result[atom].mass, mass, length};
        }
    };
    for (const Constraint& bond : molecule.constraints)
        tie(bond.atoms[0], bond.atoms[1], bond.length + std::max(bond.length_change(), 0.0));
    for (const Settle& water : molecule.settles) {
        tie(water.oxygen, water.oxygen + 1, water.oh_length);
        tie(water.oxygen, water.oxygen + 2, water.oh_length);
    }
    // A site moves like a free atom: of the mass that its weights give, or else of its lightest
    // parent.
    for (const VirtualSite& site : molecule.sites) {
        double inverse_mass = 0;
        for (int k = 0; k < size_of(site.parents); ++k) {
            const double parent = 1 / result[site.parents[k]].mass;
            inverse_mass = site.kind == SiteKind::weighted
                               ? inverse_mass + square(site.parameters[k]) * parent
                               : std::max(inverse_mass, parent);
        }
        result[site.site] = {1 / inverse_mass};
    }
    return result;
}

/// The lists must suffice at every lambda.
AtomState stronger_state(const Atom& atom, const LennardJonesTable& table) {
    const AtomState b = atom.state_b();
    return {table(b.type, b.type).c6 > table(atom.type, atom.type).c6 ? b.type : atom.type,
            std::max(std::abs(atom.charge), std::abs(b.charge))};
}

/// The fraction of pairs just beyond the radius that a cluster list really lacks. The rest are
/// listed because another atom of the cluster is nearer: only the surface of the union of its
/// spheres counts, and the atoms within a typical displacement of being the nearest.
double unlisted_share(double density, double radius, double sigma) {
    const double edge = std::cbrt(double{CLUSTER_SIZE} / density);
    const double surface = square(1 + cluster_reach(density) / radius) / double{CLUSTER_SIZE};
    return std::min(1.0, surface * (1 + 0.5 * sigma * double{CLUSTER_SIZE} / edge));
}

PairValue dispersion(const NonbondedConstants& constants, double r2) {
    const PairValue plain = lennard_jones_potential(constants, {1, 0}, r2);
    if (!constants.lj_pme) return plain;
    const PairValue grid = lennard_jones_grid_correction(constants, r2);
    return {plain.energy + grid.energy + constants.lj_grid_shift, plain.force + grid.force};
}

}  // namespace

MissedPairs::Profile::Profile(double of_cutoff, const std::function<PairValue(double)>& at_r2)
    : cutoff(of_cutoff) {
    for (int point = 0; point <= profile_points; ++point) {
        const double r = cutoff * (1 - deepest * point / profile_points);
        const PairValue value = at_r2(r * r);
        values.push_back({value.energy, value.force * r});
    }
}

PairValue MissedPairs::Profile::weighted(double radius, double sigma) const {
    const double buffer = radius - cutoff;
    const double step =
        std::min(furthest_sigmas * sigma - buffer, deepest * cutoff) / quadrature_points;
    PairValue sum;
    for (int point = 0; point < quadrature_points && step > 0; ++point) {
        const double depth = (point + 0.5) * step,
                     place = depth / (deepest * cutoff) * profile_points;
        const double weight =
            step * 0.5 * std::erfc((buffer + depth) / (sigma * std::numbers::sqrt2));
        const auto below = static_cast<std::size_t>(place);
        const double beyond = place - std::floor(place);
        sum.energy += weight * std::lerp(values[below].energy, values[below + 1].energy, beyond);
        sum.force += weight * std::lerp(values[below].force, values[below + 1].force, beyond);
    }
    return sum;
}

double cluster_reach(double density) {
    return 0.47 * std::cbrt(double{CLUSTER_SIZE} / density);
}

MissedPairs::MissedPairs(const System& system, const Settings& settings,
                         const ListConditions& conditions)
    : classes_(classes_of(system)),
      table_(&system.lennard_jones),
      constants_(settings),
      conditions_(conditions),
      time_step_(settings.time_step),
      atoms_(system.atom_count()),
      coulomb_(constants_.coulomb_cutoff,
               [&](double r2) { return coulomb_potential(constants_, r2); }),
      dispersion_(constants_.lj_cutoff, [&](double r2) { return dispersion(constants_, r2); }),
      repulsion_(constants_.lj_cutoff, [&](double r2) {
          return lennard_jones_potential(constants_, {0, 1}, r2);
      }) {
    if (size_of(classes_) > most_classes) merge_by_mass();
}

std::vector<MissedPairs::AtomClass> MissedPairs::classes_of(const System& system) {
    std::vector<double> copies(system.molecule_types.size());
    for (const MoleculeBlock& block : system.blocks) copies[block.type] += block.count;
    std::map<std::tuple<int, double, double>, AtomClass> classes;
    for (int type = 0; type < size_of(copies); ++type) {
        const MoleculeType& molecule = system.molecule_types[type];
        const std::vector<Mobility> mobility = mobilities(molecule);
        for (int index = 0; index < size_of(molecule.atoms); ++index) {
            const auto [mass, partner_mass, bond_length] = mobility[index];
            const AtomState atom = stronger_state(molecule.atoms[index], system.lennard_jones);
            AtomClass& alike = classes[{atom.type, mass, partner_mass}];
            alike = {atom.type,
                     mass,
                     partner_mass,
                     std::max(bond_length, alike.bond_length),
                     alike.count + copies[type],
                     alike.total_charge + copies[type] * std::abs(atom.charge)};
        }
    }
    std::vector<AtomClass> in_use;
    for (const auto& [key, alike] : classes) {
        if (alike.count > 0) in_use.push_back(alike);
    }
    return in_use;
}

void MissedPairs::merge_by_mass() {
    const auto bin = [](double mass) {
        return mass > 0 ? std::floor(bins_per_doubling * std::log2(mass)) : -HUGE_VAL;
    };
    std::map<std::pair<double, double>, int> bins;
    std::vector<AtomClass> merged;
    std::vector<int> bin_of_class;
    for (const AtomClass& atoms : classes_) {
        const auto [entry, is_new] =
            bins.try_emplace({bin(atoms.mass), bin(atoms.partner_mass)}, size_of(merged));
        if (is_new) merged.push_back({entry->second, atoms.mass, atoms.partner_mass});
        AtomClass& all = merged[bin_of_class.emplace_back(entry->second)];
        all = {all.type,
               std::min(all.mass, atoms.mass),
               std::min(all.partner_mass, atoms.partner_mass),
               std::max(all.bond_length, atoms.bond_length),
               all.count + atoms.count,
               all.total_charge + atoms.total_charge};
    }
    merged_table_ = {size_of(merged), std::vector<LennardJones>(square(merged.size()))};
    const auto share = [&](int index) {
        return classes_[index].count / merged[bin_of_class[index]].count;
    };
    for (int i = 0; i < size_of(classes_); ++i) {
        for (int j = 0; j < size_of(classes_); ++j) {
            const LennardJones& pair = (*table_)(classes_[i].type, classes_[j].type);
            LennardJones& mean =
                merged_table_.pairs[bin_of_class[i] * size_of(merged) + bin_of_class[j]];
            mean.c6 += share(i) * share(j) * std::abs(pair.c6);
            mean.c12 += share(i) * share(j) * std::abs(pair.c12);
        }
    }
    classes_ = std::move(merged);
    table_ = &merged_table_;
}

/// The variance of displacement along one axis. A constrained atom moves with the pair's centre of
/// mass and rotates about it, which keeps it on a sphere.
double MissedPairs::variance(const AtomClass& atoms, double time) const {
    const double spread = units::boltzmann * conditions_.temperature * square(time);
    const double pair_mass = atoms.mass + atoms.partner_mass;
    if (atoms.partner_mass == 0) return spread / pair_mass;
    const double arm_squared = square(atoms.bond_length * atoms.partner_mass / pair_mass);
    const double turning = spread * atoms.partner_mass / (atoms.mass * pair_mass);
    return spread / pair_mass + 1 / (1 / turning + 1 / arm_squared);
}

/// The weighted dispersion, repulsion and Coulomb profiles of the pairs that a list lacks, by the
/// spread of their separation. Working them out for every pair of a protein's classes took a
/// quarter of a second for each choice of lists. They are convex, so a line between two
/// overestimates.
class MissedPairs::ShortfallTable {
public:
    using Row = std::array<PairValue, 3>;

    ShortfallTable(const MissedPairs& of, double radius, double least_sigma, double most_sigma)
        : of_(of), radius_(radius), first_(least_sigma), step_((most_sigma - first_) / spans) {}

    Row at(double sigma) {
        const double place = step_ > 0 ? std::clamp((sigma - first_) / step_, 0.0, 1.0 * spans) : 0;
        const int below = std::min(static_cast<int>(place), spans - 1);
        Row row = node(below);
        const Row& above = node(below + 1);
        for (std::size_t k = 0; k < row.size(); ++k) {
            row[k].energy += (place - below) * (above[k].energy - row[k].energy);
            row[k].force += (place - below) * (above[k].force - row[k].force);
        }
        return row;
    }

private:
    static constexpr int spans = 64;

    const Row& node(int index) {
        std::optional<Row>& row = nodes_[index];
        if (row) return *row;
        const double sigma = first_ + index * step_;
        const double share = unlisted_share(of_.conditions_.density, radius_, sigma);
        const auto missed = [&](const Profile& profile) {
            const PairValue all = profile.weighted(radius_, sigma);
            return PairValue{share * all.energy, share * all.force};
        };
        return row.emplace(
            Row{missed(of_.dispersion_), missed(of_.repulsion_), missed(of_.coulomb_)});
    }

    const MissedPairs& of_;
    double radius_, first_, step_;
    std::array<std::optional<Row>, spans + 1> nodes_;
};

ListError MissedPairs::error(double radius, int steps) const {
    if (steps <= 1 || classes_.empty()) return {};
    const double age = (steps - 1) * time_step_;
    double energy = 0, virial = 0;
    std::vector<double> variances;
    for (const AtomClass& atoms : classes_) variances.push_back(variance(atoms, age));
    const auto [least, most] = std::ranges::minmax(variances);
    ShortfallTable table(*this, radius, std::sqrt(2 * least), std::sqrt(2 * most));
    for (int i = 0; i < size_of(classes_); ++i) {
        for (int j = 0; j <= i; ++j) {
            const AtomClass &first = classes_[i], &second = classes_[j];
            const LennardJones lj = (*table_)(first.type, second.type);
            const auto [attractive, repulsive, coulomb] =
                table.at(std::sqrt(variances[i] + variances[j]));
            const double lennard_jones = lj.c6 * attractive.energy + lj.c12 * repulsive.energy;
            const double force = lj.c6 * attractive.force + lj.c12 * repulsive.force;
            const double share = i == j ? 0.5 : 1;
            const double pairs = first.count * second.count;
            energy += share * (std::abs(coulomb.energy) * first.total_charge * second.total_charge +
                               std::abs(lennard_jones) * pairs);
            virial += share * std::abs(force) * constants_.lj_cutoff * pairs;
        }
    }
    const double shell = 4 * pi * square(radius) * conditions_.density / square(atoms_);
    return {shell * energy / (steps * time_step_),
            shell * virial * conditions_.density / 3 * units::bar_per_energy_density};
}

bool MissedPairs::keeps_cores_apart(double buffer, int steps) const {
    const double to_core =
        buffer + deepest * std::max(constants_.coulomb_cutoff, constants_.lj_cutoff);
    return std::ranges::none_of(classes_, [&](const AtomClass& atoms) {
        return square(sigmas_to_core) * 2 * variance(atoms, (steps - 1) * time_step_) >
               square(to_core);
    });
}

double MissedPairs::smallest_radius(int steps, ListError allowed) const {
    constexpr double resolution = 1e-3;
    const double cutoff = std::max(constants_.coulomb_cutoff, constants_.lj_cutoff);
    const auto suffices = [&](double buffer) {
        const ListError estimate = error(cutoff + buffer, steps);
        return !(estimate.drift > allowed.drift || estimate.pressure > allowed.pressure) &&
               keeps_cores_apart(buffer, steps);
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
