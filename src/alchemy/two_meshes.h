#pragma once

#include <array>
#include <functional>
#include <memory>

#include "mesh/mesh.h"

namespace tessera::alchemy {

using MakeMesh =
    std::function<std::unique_ptr<mesh::Mesh>(domain::Domain&, const System&, const Settings&)>;

/// A mesh for each state, mixed by lambda as GROMACS does. Each works on a domain that has the
/// rank's atoms, but forces and sums of its own.
class TwoMeshes : public domain::Force {
public:
    /// The settings have one mesh, for the charges or for dispersion, as `part` says.
    TwoMeshes(domain::Domain& domain, const System& in_a, const System& in_b,
              const Settings& settings, LambdaPart part, const MakeMesh& make_mesh);

    void add_after_sort(gpu::Plan& plan) const override;
    void add_start(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const override;
    void add_finish(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const override;

    int message_rounds() const override;
    mpi::Traffic traffic() const override;

private:
    const domain::Domain& domain_;
    LambdaPart part_;
    std::array<domain::Domain, 2> domains_;
    std::array<std::unique_ptr<mesh::Mesh>, 2> meshes_;
    int mesh_energy_sum_, energy_sum_, slope_sum_;
    std::shared_ptr<gpu::Program> program_;
};

}  // namespace tessera::alchemy
