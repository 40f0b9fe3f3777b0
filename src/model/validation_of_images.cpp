#include "model/validation_of_images.h"

#include <algorithm>

#include "model/molecule_parts.h"
#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera {
namespace {

struct LongPair {
    double extent = 0;
    std::string description;
};

/// At 1, a separation passes from one nearest image to the next.
double share_of_half_box(const Box& box, Vec3 separation) {
    const Vec3 shares = {separation.x / box.a.x, separation.y / box.b.y,
                         box.is_periodic_in_z ? separation.z / box.c.z : 0};
    return 2 * std::max({std::abs(shares.x), std::abs(shares.y), std::abs(shares.z)});
}

bool is_inner_pair(const Term& term) {
    return term.kind == TermKind::nonbonded_pair;
}

std::vector<Vec3> made_whole(const std::vector<Part>& parts, const Box& box,
                             std::span<const Vec3> positions) {
    std::vector<Vec3> whole(positions.begin(), positions.end());
    for (const Part& part : parts) {
        for (const auto& [from, to] : part.tree)
            whole[to] = whole[from] + box.nearest_image(whole[to] - whole[from]);
    }
    return whole;
}

/// Of the pairs that couple-intramol = no lists, the one that `extent_of` makes the longest.
LongPair longest_inner_pair(const System& system, const Box& box, std::span<const Vec3> positions,
                            const auto& extent_of) {
    LongPair longest;
    system.for_each_molecule([&](const MoleculeType& type, int first) {
        const auto is_perturbed = [](const Atom& atom) { return atom.in_state_b.has_value(); };
        if (std::ranges::none_of(type.atoms, is_perturbed) ||
            std::ranges::none_of(type.terms, is_inner_pair))
            return;
        Connections connections;
        connections.add_molecule(type, 0);
        const std::vector<Vec3> whole =
            made_whole(connections.parts(false), box, positions.subspan(first, type.atoms.size()));
        for (const Term& term : type.terms) {
            if (!is_inner_pair(term)) continue;
            const int one = term.atoms[0], other = term.atoms[1];
            const Vec3 separation = whole[one] - whole[other];
            const double extent = extent_of(type.atoms[one], type.atoms[other], separation);
            if (extent <= longest.extent) continue;
            longest = {extent,
                       format("the atoms {} and {} of {} are {:.4g} nm apart", first + one + 1,
                              first + other + 1, type.name, length(separation))};
        }
    });
    return longest;
}

void check_inner_pairs_in_box(const System& system, const Box& box, std::span<const Vec3> positions,
                              Findings& found) {
    constexpr double close_to_half = 0.8;
    const LongPair longest =
        longest_inner_pair(system, box, positions, [&](const Atom&, const Atom&, Vec3 separation) {
            return share_of_half_box(box, separation);
        });
    if (longest.extent < close_to_half) return;
    found.push_back({longest.extent < 1 ? Severity::note : Severity::error, "couple-intramol",
                     longest.description +
                         ". Beyond half the box their interaction would be with another image: "
                         "take a larger box, or couple-intramol = yes"});
}

void check_inner_pairs_in_field(const System& system, const Settings& settings, const Box& box,
                                std::span<const Vec3> positions, Findings& found) {
    if (settings.coulomb.method == Electrostatics::pme) return;
    const LongPair longest = longest_inner_pair(
        system, box, positions, [](const Atom& one, const Atom& other, Vec3 separation) {
            const bool are_charged = one.charge * other.charge != 0 ||
                                     one.state_b().charge * other.state_b().charge != 0;
            return are_charged ? length(separation) : 0;
        });
    if (longest.extent < settings.coulomb.cutoff) return;
    found.push_back({Severity::note, "rcoulomb",
                     longest.description +
                         ". As in GROMACS 2022, their reaction field goes on beyond the cut-off, "
                         "where it has no meaning; GROMACS 2026 stops"});
}

void check_moving_restraints(const System& system, const Box& box, Findings& found) {
    if (system.restraint_positions_b.empty()) return;
    int too_far = -1;
    system.for_each_molecule([&](const MoleculeType& type, int first) {
        for (const Term& term : type.terms) {
            if (term.kind != TermKind::position_restraint) continue;
            const int atom = first + term.atoms[0];
            const Vec3 move = system.restraint_positions_b[atom] - system.restraint_positions[atom];
            if (share_of_half_box(box, move) >= 1) too_far = atom;
        }
    });
    if (too_far < 0) return;
    found.push_back(
        {Severity::error, "free-energy",
         format("the restraint of atom {} moves by half the box or more from state A to "
                "B: give both files of positions the same periodic images",
                too_far + 1)});
}

}  // namespace

void validate_perturbed_images(const System& system, const Settings& settings, const Box& box,
                               std::span<const Vec3> positions, Findings& found) {
    if (!settings.free_energy.is_on) return;
    check_inner_pairs_in_box(system, box, positions, found);
    check_inner_pairs_in_field(system, settings, box, positions, found);
    check_moving_restraints(system, box, found);
}

}  // namespace tessera
