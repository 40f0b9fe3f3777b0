#pragma once

#include <memory>
#include <optional>

#include "alchemy/records.h"
#include "domain/force.h"

namespace tessera::alchemy {

/// Keeps Domain::lambdas, and the charges on a single mesh, at the lambda of the step. It adds no
/// force, and a launch only in slow growth.
class LambdaDriver : public domain::Force {
public:
    /// `mesh_charges` is by template atom, like `atom_states`.
    LambdaDriver(domain::Domain& domain, FreeEnergySettings settings,
                 gpu::Buffer<AtomStates> atom_states,
                 const std::optional<gpu::Buffer<float>>& mesh_charges);

    void add_parameters(gpu::Plan& plan, int step_offset) const override;
    void start_from(const State& start) override;

private:
    void store_lambdas() const;

    domain::Domain& domain_;
    FreeEnergySettings settings_;  // with the parameter's present value
    std::int64_t first_step_ = 0;
    gpu::Buffer<AtomStates> atom_states_;
    int templates_;  // that have a charge to set
    gpu::Buffer<float> mesh_charges_, path_, start_;
    std::shared_ptr<gpu::Program> program_;
};

}  // namespace tessera::alchemy
