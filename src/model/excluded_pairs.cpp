#include "model/excluded_pairs.h"

#include <algorithm>

#include "model/nonbonded.h"
#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera {
namespace {

/// In a skewed box, a long separation may have a nearer image than Box::nearest_image() gives.
double shortest_distance(const Box& box, Vec3 separation) {
    separation = box.nearest_image(separation);
    double shortest = length(separation);
    if (2 * shortest < std::min({box.a.x, box.b.y, box.c.z})) return shortest;
    for (const double x : {-1, 0, 1}) {
        for (const double y : {-1, 0, 1}) {
            for (const double z : {-1, 0, 1})
                shortest = std::min(
                    shortest, length(separation + x * box.a + y * box.b + z * box.period_c()));
        }
    }
    return shortest;
}

}  // namespace

std::vector<std::vector<MeshExclusion>> mesh_exclusions(const System& system,
                                                        const Settings& settings) {
    std::vector<std::vector<MeshExclusion>> by_type(system.molecule_types.size());
    if (!settings.uses_mesh()) return by_type;
    const CoulombSettings& coulomb = settings.coulomb;
    const bool spreads_charges = coulomb.method == Electrostatics::pme && coulomb.epsilon_r != 0;
    const std::vector<double> dispersion = dispersion_charges(system.lennard_jones);

    // Where both meshes act, rvdw is not the longer cut-off.
    const auto cutoff_of = [&](const Atom& first, const Atom& second) -> std::optional<double> {
        if (first.in_state_b || second.in_state_b) return std::nullopt;
        if (settings.van_der_waals.pme && dispersion[first.type] * dispersion[second.type] > 0)
            return settings.van_der_waals.cutoff;
        if (spreads_charges && first.charge * second.charge != 0) return coulomb.cutoff;
        return std::nullopt;
    };
    for (int type = 0; type < size_of(by_type); ++type) {
        const MoleculeType& molecule = system.molecule_types[type];
        for (int atom = 0; atom < size_of(molecule.exclusions); ++atom) {
            for (const int other : molecule.exclusions[atom]) {
                if (other < atom) continue;
                if (const auto cutoff = cutoff_of(molecule.atoms[atom], molecule.atoms[other]))
                    by_type[type].push_back({{atom, other}, *cutoff});
            }
        }
    }
    return by_type;
}

std::optional<StretchedExclusion> most_stretched_exclusion(const System& system,
                                                           const Settings& settings, const Box& box,
                                                           std::span<const Vec3> positions) {
    const std::vector<std::vector<MeshExclusion>> by_type = mesh_exclusions(system, settings);
    std::optional<StretchedExclusion> most;
    system.for_each_molecule([&](const MoleculeType& type, int first_atom) {
        for (const auto& [within, cutoff] : by_type[&type - system.molecule_types.data()]) {
            const std::array atoms{first_atom + within[0], first_atom + within[1]};
            const double distance =
                shortest_distance(box, positions[atoms[0]] - positions[atoms[1]]);
            if (!most || distance * most->pair.cutoff > most->distance * cutoff)
                most = {{atoms, cutoff}, distance};
        }
    });
    return most;
}

std::string describe(const System& system, const StretchedExclusion& stretched) {
    const std::array<int, 2>& atoms = stretched.pair.atoms;
    std::string names;
    system.for_each_molecule([&](const MoleculeType& type, int first_atom) {
        if (atoms[0] < first_atom || atoms[0] >= first_atom + size_of(type.atoms)) return;
        names = format("{} ({}) and {} ({}) of {}", atoms[0] + 1,
                       type.atoms[atoms[0] - first_atom].name, atoms[1] + 1,
                       type.atoms[atoms[1] - first_atom].name, type.name);
    });
    return format(
        "the atoms {} are excluded from each other and {:.4g} nm apart, but PME can leave out "
        "their interaction only within the cut-off of {} nm",
        names, stretched.distance, stretched.pair.cutoff);
}

}  // namespace tessera
