#include "search/pair_topology.h"

#include <algorithm>

#include "domain/templates.h"
#include "search/layout.h"

namespace tessera::search {

MergedTypes::MergedTypes(const LennardJonesTable& original) {
    using Row = std::vector<LennardJones>;
    std::vector<Row> distinct = {Row(original.types)};
    std::vector<int> examples = {-1};
    for (int type = 0; type < original.types; ++type) {
        const Row row(&original(type, 0), &original(type, 0) + original.types);
        of_type.push_back(static_cast<int>(std::ranges::find(distinct, row) - distinct.begin()));
        if (of_type.back() < size_of(distinct)) continue;
        distinct.push_back(row);
        examples.push_back(type);
    }
    table.types = size_of(distinct);
    for (const Row& row : distinct) {
        for (const int example : examples)
            table.pairs.push_back(example < 0 ? LennardJones{} : row[example]);
    }
}

PairTopology::PairTopology(const domain::Domain& domain, const System& system, const Tuning& tuning)
    : types(system.lennard_jones), lj_types(domain.device, domain.atoms.slots) {
    std::vector<int> merged;
    domain::PackedRows<int> exclusions;
    for (const MoleculeType& molecule : system.molecule_types) {
        for (int atom = 0; atom < size_of(molecule.atoms); ++atom) {
            merged.push_back(types.of_type[molecule.atoms[atom].type]);
            has_charges |= molecule.atoms[atom].charge != 0;
            has_atoms_without_lennard_jones |= merged.back() == NO_LENNARD_JONES;
            for (const int other : molecule.exclusions[atom])
                exclusions.values.push_back(other - atom);
            exclusions.end_row();
        }
    }
    template_types = {domain.device, merged};
    exclusion_starts = {domain.device, exclusions.starts};
    exclusion_offsets = {domain.device, exclusions.values};
    search_program = domain.device.compile(
        "search/search.cl", with_shape({}, tuning.search_group, tuning.search_registers)
                                .set("HAS_EXCLUSIONS", !exclusions.values.empty()));
}

void PairTopology::add_after_sort(gpu::Plan& plan, const domain::Domain& domain) const {
    domain.launch(plan, gpu::Phase::sort, search_program->kernel("label_types"), domain.atoms.slots,
                  {{"template_types", template_types},
                   {"slots", domain.atoms.slots},
                   {"lj_types", lj_types}});
}

}  // namespace tessera::search
