#pragma once

#include <memory>
#include <vector>

#include "domain/domain.h"
#include "search/tuning.h"

namespace tessera::search {

/// Atom types with the same Lennard-Jones parameters, merged. The first type is NO_LENNARD_JONES.
struct MergedTypes {
    explicit MergedTypes(const LennardJonesTable& original);

    LennardJonesTable table;
    std::vector<int> of_type;
};

/// What pair lists and pair forces need to know about atoms, besides their positions and charges.
struct PairTopology {
    PairTopology(const domain::Domain& domain, const System& system, const Tuning& tuning = {});

    void add_after_sort(gpu::Plan& plan, const domain::Domain& domain) const;

    MergedTypes types;
    bool has_charges = false;
    bool has_exclusions = false;
    bool has_atoms_without_lennard_jones = false;

    gpu::Buffer<int> lj_types;                             // by slot
    gpu::Buffer<int> template_types;                       // by template atom
    gpu::Buffer<int> exclusion_starts, exclusion_offsets;  // by template atom, packed
    std::shared_ptr<gpu::Program> search_program;
};

}  // namespace tessera::search
