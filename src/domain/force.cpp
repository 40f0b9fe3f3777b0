#include "domain/force.h"

namespace tessera::domain {

ForceProgram::ForceProgram(const Domain& domain, Compile compile)
    : constants_(domain.constants()), compile_(std::move(compile)) {
    if (!domain.device.capabilities().compiles_in_background) return;
    for (const StepWorkload& workload : {forces_only, forces_and_energies}) (*this)(workload);
}

gpu::Program& ForceProgram::operator()(const StepWorkload& workload) const {
    std::shared_ptr<gpu::Program>& program = programs_[force_kernels_of(workload)];
    if (!program) {
        program = compile_(gpu::Constants(constants_)
                               .set("WITH_VIRIAL", workload.virial)
                               .set("WITH_ENERGIES", workload.energies),
                           workload);
    }
    return *program;
}

}  // namespace tessera::domain
