#include "dynamics/perturbation.h"

#include <vector>

#include "model/thermodynamics.h"

namespace tessera::dynamics {

Perturbation::Perturbation(domain::Domain& domain, const System& system, const Settings& settings)
    : lambda_per_time_(lambda_per_time(settings)) {
    std::vector<float2> by_template;
    if (perturbs_masses(system)) {
        mass_sum_ = domain.potential_sums.allocate_linear_slope(LambdaPart::mass);
        for (const MoleculeType& type : system.molecule_types) {
            for (const Atom& atom : type.atoms) {
                by_template.push_back({static_cast<float>(atom.mass),
                                       static_cast<float>(atom.state_b().mass - atom.mass)});
            }
        }
    }
    masses_ = {domain.device, by_template};
    if (perturbs_constraints(system))
        constraint_sum_ = domain.potential_sums.allocate_constraint_slope();
}

gpu::Constants Perturbation::constants() const {
    return gpu::Constants()
        .set("MASS_SLOPE_SUM", mass_sum_)
        .set("CONSTRAINT_SLOPE_SUM", constraint_sum_);
}

}  // namespace tessera::dynamics
