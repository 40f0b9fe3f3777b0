#pragma once

#include <cstdint>
#include <vector>

#include "domain/templates.h"
#include "forces/fused_terms.h"
#include "forces/records.h"

namespace tessera::forces {

/// A system's fused terms as the kernels read them. There is a list for each shape of fused term.
struct FusedTermTables {
    FusedTermTables(const System& system, const Settings& settings);

    struct List {
        std::int64_t in_system = 0;
        std::int64_t intermolecular = 0;
        std::int64_t most_per_atom = 0;  // apart from the intermolecular ones
    };
    std::vector<List> lists;

    /// For each list, a row for each template atom and then for each of the extra owners.
    domain::PackedRows<FusedTermTemplate> templates;
    int rows_per_list = 0;
    std::vector<int> extra_owners;  // the atoms that own intermolecular fused terms, ascending
    std::vector<float4> coefficient_rows;

    // What the kernel must be able to do.
    AttachedKinds attached_kinds;
    int attached = 0;
    std::array<int, term_kind_count> is_main_kind{};
    int most_atoms = 2;
    int most_coefficients = 1;  // of a main term
};

}  // namespace tessera::forces
