#include "forces/bundles.h"

#include <algorithm>
#include <map>
#include <span>

namespace tessera::forces {
namespace {

/// Riders that no bundle has taken yet, by their atoms read from either end.
class WaitingTerms {
public:
    void add(const PreparedTerm& term) {
        terms_.emplace(key_of(std::span(term.atoms).first(shape_of(term.kind).atoms)), &term);
    }

    bool has(std::span<const int> atoms) const { return terms_.contains(key_of(atoms)); }

    const PreparedTerm* take(std::span<const int> atoms) {
        const auto found = terms_.find(key_of(atoms));
        return found == terms_.end() ? nullptr : terms_.extract(found).mapped();
    }

    const PreparedTerm* take_any() {
        return terms_.empty() ? nullptr : terms_.extract(terms_.begin()).mapped();
    }

private:
    using Key = std::array<int, 3>;

    static Key key_of(std::span<const int> atoms) {
        return {std::min(atoms.front(), atoms.back()), std::max(atoms.front(), atoms.back()),
                atoms.size() == 3 ? atoms[1] : -1};
    }

    std::multimap<Key, const PreparedTerm*> terms_;
};

struct Riders {
    WaitingTerms angles, bonds, pairs;

    int count_on(const Bundle& bundle) const {
        const std::span atoms = bundle.atoms;
        return 2 * (!bundle.angle && angles.has(atoms.first(3))) + bonds.has(atoms.first(2));
    }

    /// The bundle has three or four atoms, and may be turned round.
    Bundle mount(Bundle bundle) {
        Bundle turned = bundle;
        std::reverse(turned.atoms.begin(), turned.atoms.begin() + turned.atom_count);
        if (count_on(turned) > count_on(bundle)) bundle = turned;

        const std::span atoms = bundle.atoms;
        bundle.bond = bonds.take(atoms.first(2));
        if (bundle.atom_count == 4) {
            bundle.angle = angles.take(atoms.first(3));
            bundle.pair = pairs.take(std::array{atoms[0], atoms[3]});
        }
        return bundle;
    }
};

}  // namespace

RiderKinds choose_rider_kinds(const System& system) {
    std::array<long, term_kind_count> counts{};
    for (const MoleculeBlock& block : system.blocks) {
        for (const Term& term : system.molecule_types[block.type].terms) {
            counts[static_cast<int>(term.kind)] += block.count;
        }
    }
    const auto commonest = [&](std::initializer_list<TermKind> kinds) {
        return *std::ranges::max_element(
            kinds, {}, [&](TermKind kind) { return counts[static_cast<int>(kind)]; });
    };
    using enum TermKind;
    return {commonest({harmonic_angle, g96_angle, urey_bradley, restricted_angle}),
            commonest({harmonic_bond, g96_bond, morse_bond, fene_bond})};
}

std::vector<Bundle> make_bundles(const std::vector<PreparedTerm>& terms, RiderKinds kinds) {
    Riders riders;
    std::vector<Bundle> bundles;
    for (const PreparedTerm& term : terms) {
        if (term.kind == kinds.angle) {
            riders.angles.add(term);
        } else if (term.kind == kinds.bond) {
            riders.bonds.add(term);
        } else if (term.kind == TermKind::pair) {
            riders.pairs.add(term);
        } else {
            bundles.push_back({shape_of(term.kind).atoms, term.atoms, &term});
        }
    }
    for (Bundle& bundle : bundles) {
        if (bundle.atom_count == 4) bundle = riders.mount(bundle);
    }
    while (const PreparedTerm* angle = riders.angles.take_any()) {
        bundles.push_back(riders.mount({.atom_count = 3, .atoms = angle->atoms, .angle = angle}));
    }
    while (const PreparedTerm* bond = riders.bonds.take_any()) {
        bundles.push_back({.atom_count = 2, .atoms = bond->atoms, .bond = bond});
    }
    while (const PreparedTerm* pair = riders.pairs.take_any()) {
        bundles.push_back({.atom_count = 2, .atoms = pair->atoms, .pair = pair});
    }
    return bundles;
}

}  // namespace tessera::forces
