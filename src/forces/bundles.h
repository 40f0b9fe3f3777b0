#pragma once

#include <array>
#include <vector>

#include "model/prepared_terms.h"

namespace tessera::forces {

/// Terms that one work-item computes on one chain of atoms. Listed forces cost their atomic
/// additions more than their arithmetic, and a protein's bundles need half as many as its terms.
struct Bundle {
    int atom_count = 0;
    std::array<int, max_term_atoms> atoms{};

    // Any of them may be null.
    const PreparedTerm* main = nullptr;
    const PreparedTerm* angle = nullptr;  // on the first three atoms
    const PreparedTerm* bond = nullptr;   // on the first two
    const PreparedTerm* pair = nullptr;   // between the ends of two or four atoms

    /// The atom whose rank computes the bundle: a middle one, which is nearest to the others.
    int owner() const { return atoms[(atom_count - 1) / 2]; }
};

/// The one kind of angle and the one kind of bond that can ride on other terms.
struct RiderKinds {
    TermKind angle = TermKind::harmonic_angle;
    TermKind bond = TermKind::harmonic_bond;
};

/// The system's commonest among the kinds that read the same from either end.
RiderKinds choose_rider_kinds(const System& system);

/// Puts each term into exactly one bundle, which points to it.
std::vector<Bundle> make_bundles(const std::vector<PreparedTerm>& terms, RiderKinds kinds);

}  // namespace tessera::forces
