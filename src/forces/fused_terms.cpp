#include "forces/fused_terms.h"

#include <algorithm>
#include <map>
#include <span>

namespace tessera::forces {
namespace {

/// Attachable terms that no fused term has taken yet, by their atoms read from either end.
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

struct AttachableTerms {
    WaitingTerms angles, bonds, pairs;

    int count_on(const FusedTerm& fused) const {
        const std::span atoms = fused.atoms;
        return 2 * (!fused.angle && angles.has(atoms.first(3))) + bonds.has(atoms.first(2));
    }

    /// The fused term has three or four atoms, and may be turned round.
    FusedTerm mount(FusedTerm fused) {
        FusedTerm turned = fused;
        std::reverse(turned.atoms.begin(), turned.atoms.begin() + turned.atom_count);
        if (count_on(turned) > count_on(fused)) fused = turned;

        const std::span atoms = fused.atoms;
        fused.bond = bonds.take(atoms.first(2));
        if (fused.atom_count == 4) {
            fused.angle = angles.take(atoms.first(3));
            fused.pair = pairs.take(std::array{atoms[0], atoms[3]});
        }
        return fused;
    }
};

}  // namespace

AttachedKinds choose_attached_kinds(const System& system) {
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

std::vector<FusedTerm> fuse_terms(const std::vector<PreparedTerm>& terms, AttachedKinds kinds) {
    AttachableTerms attached;
    std::vector<FusedTerm> fused_terms;
    for (const PreparedTerm& term : terms) {
        if (term.kind == kinds.angle) {
            attached.angles.add(term);
        } else if (term.kind == kinds.bond) {
            attached.bonds.add(term);
        } else if (term.kind == TermKind::pair) {
            attached.pairs.add(term);
        } else {
            fused_terms.push_back({shape_of(term.kind).atoms, term.atoms, &term});
        }
    }
    for (FusedTerm& fused : fused_terms) {
        if (fused.atom_count == 4) fused = attached.mount(fused);
    }
    while (const PreparedTerm* angle = attached.angles.take_any()) {
        fused_terms.push_back(
            attached.mount({.atom_count = 3, .atoms = angle->atoms, .angle = angle}));
    }
    while (const PreparedTerm* bond = attached.bonds.take_any()) {
        fused_terms.push_back({.atom_count = 2, .atoms = bond->atoms, .bond = bond});
    }
    while (const PreparedTerm* pair = attached.pairs.take_any()) {
        fused_terms.push_back({.atom_count = 2, .atoms = pair->atoms, .pair = pair});
    }
    return fused_terms;
}

}  // namespace tessera::forces
