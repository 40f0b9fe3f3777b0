#include "search/pair_topology.h"

#include <algorithm>

#include "domain/templates.h"
#include "model/distinct_types.h"
#include "search/layout.h"
#include "support/arithmetic.h"

namespace tessera::search {

MergedTypes::MergedTypes(const LennardJonesTable& original) {
    const DistinctTypes distinct(original);
    std::vector<int> examples;  // of the merged types after NO_LENNARD_JONES
    std::vector<int> merged;
    for (const int type : distinct.examples) {
        const LennardJones* row = &original(type, 0);
        const bool interacts = std::any_of(
            row, row + original.types, [](LennardJones pair) { return pair != LennardJones{}; });
        if (interacts) examples.push_back(type);
        merged.push_back(interacts ? size_of(examples) : NO_LENNARD_JONES);
    }
    for (const int type : distinct.of_type) of_type.push_back(merged[type]);

    table.types = size_of(examples) + 1;
    table.pairs.reserve(square(table.types));
    table.pairs.resize(table.types);
    for (const int first : examples) {
        table.pairs.emplace_back();
        for (const int second : examples) table.pairs.push_back(original(first, second));
    }
}

PairTopology::PairTopology(const domain::Domain& domain, const System& system, const Tuning& tuning)
    : types(system.lennard_jones), lj_types(domain.device, domain.atoms.slots) {
    std::vector<int> merged;
    domain::PackedRows<int> exclusions;
    for (const MoleculeType& molecule : system.molecule_types) {
        for (int atom = 0; atom < size_of(molecule.atoms); ++atom) {
            const Atom& own = molecule.atoms[atom];
            merged.push_back(own.in_state_b ? NO_LENNARD_JONES : types.of_type[own.type]);
            has_charges |= own.charge != 0;
            has_atoms_without_lennard_jones |= merged.back() == NO_LENNARD_JONES;
            for (const int other : molecule.exclusions[atom])
                exclusions.values.push_back(other - atom);
            exclusions.end_row();
        }
    }
    has_exclusions = !exclusions.values.empty();
    template_types = {domain.device, merged};
    exclusion_starts = {domain.device, exclusions.starts};
    exclusion_offsets = {domain.device, exclusions.values};
    search_program = domain.device.compile(
        "search/search.cl", with_shape({}, tuning.search_group, tuning.search_registers)
                                .set("HAS_EXCLUSIONS", has_exclusions));
}

void PairTopology::add_after_sort(gpu::Plan& plan, const domain::Domain& domain) const {
    domain.launch(plan, gpu::Phase::sort, search_program->kernel("label_types"), domain.atoms.slots,
                  {{"template_types", template_types},
                   {"slots", domain.atoms.slots},
                   {"lj_types", lj_types}});
}

}  // namespace tessera::search
