#include "forces/distance_restraints.h"

#include "support/arithmetic.h"

namespace tessera::forces {

DistanceRestraints::DistanceRestraints(domain::Domain& domain, const System& system)
    : domain_(domain), restraints_(prepare_distance_restraints(system)) {
    if (restraints_.empty()) return;
    std::vector<DistanceRestraintRecord> records;
    std::vector<int2> pairs;
    for (const DistanceRestraint& restraint : restraints_) {
        const Vec3 bounds = {restraint.low, restraint.high, restraint.linear_from};
        records.push_back({.bounds = to_float4(bounds, restraint.k),
                           .first_pair = size_of(pairs),
                           .pair_count = size_of(restraint.pairs),
                           .is_conservative = restraint.is_conservative});
        for (const auto [first, second] : restraint.pairs) pairs.push_back({first, second});
    }
    records_ = make_table(domain.device, records);
    pairs_ = make_table(domain.device, pairs);
    energy_sum_ =
        domain.potential_sums.allocate_energy(shape_of(TermKind::distance_restraint).energy);
    program_ = {domain, [&domain](const gpu::Constants& constants, const StepWorkload&) {
                    return domain.device.compile("forces/distance_restraints.cl", constants);
                }};
}

std::vector<domain::LinkedAtoms> DistanceRestraints::linked_atoms() const {
    std::vector<domain::LinkedAtoms> linked;
    for (const DistanceRestraint& restraint : restraints_) {
        for (const auto [first, second] : restraint.pairs)
            linked.push_back({std::nullopt, {restraint.pairs[0][0], first, second}});
    }
    return linked;
}

void DistanceRestraints::add_forces(gpu::Plan& plan, const StepWorkload& workload, int) const {
    if (restraints_.empty()) return;
    domain_.launch(plan, gpu::Phase::bonded, program_(workload).kernel("distance_restraints"),
                   restraints_.size(),
                   {{"count", size_of(restraints_)},
                    {"restraints", records_},
                    {"pairs", pairs_},
                    {"energy_sum", energy_sum_}});
}

}  // namespace tessera::forces
