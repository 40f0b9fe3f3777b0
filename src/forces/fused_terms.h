#pragma once

#include <array>
#include <vector>

#include "model/prepared_terms.h"

namespace tessera::forces {

/// Terms that one work-item computes on one chain of atoms. Listed forces cost their atomic
/// additions more than their arithmetic, and a protein's fused terms need half as many as its
/// terms.
struct FusedTerm {
    int atom_count = 0;
    std::array<int, max_term_atoms> atoms{};

    // Any of them may be null.
    const PreparedTerm* main = nullptr;
    const PreparedTerm* angle = nullptr;  // on the first three atoms
    const PreparedTerm* bond = nullptr;   // on the first two
    const PreparedTerm* pair = nullptr;   // between the ends of two or four atoms

    /// The atom whose rank computes the fused term: a middle one, which is nearest to the others.
    int owner() const { return atoms[(atom_count - 1) / 2]; }
};

/// The one kind of angle and the one kind of bond that can be attached to other terms.
struct AttachedKinds {
    TermKind angle = TermKind::harmonic_angle;
    TermKind bond = TermKind::harmonic_bond;
};

/// The system's commonest among the kinds that read the same from either end.
AttachedKinds choose_attached_kinds(const System& system);

/// Puts each term into exactly one fused term, which points to it.
std::vector<FusedTerm> fuse_terms(const std::vector<PreparedTerm>& terms, AttachedKinds kinds);

}  // namespace tessera::forces
