#pragma once

#include <functional>

#include "dynamics/constraints.h"
#include "dynamics/coupling.h"

namespace tessera::dynamics {

/// Moves the atoms on the device: everything in a step after its forces.
class Motion {
public:
    /// No more samples than this may be recorded between two calls of take_samples().
    static constexpr int sample_capacity = SAMPLE_CAPACITY;

    /// Takes the step, the seed and the coupling state from `start`. The forces must have allocated
    /// their sums. With `carries_sites`, the update spreads and constructs the virtual sites, which
    /// must suit it.
    Motion(domain::Domain& domain, const System& system, const Settings& settings,
           const State& start, bool carries_sites = false);

    /// A step that is `measured` records a sample whatever its number.
    StepWorkload workload_of(std::int64_t step, bool measured = false) const;

    void add_before_sort(gpu::Plan& plan) const;
    void add_after_sort(gpu::Plan& plan) const;

    /// Takes the forces on owned atoms and the potential's sums. It leaves the halo's positions and
    /// virtual sites behind, as does add_constrain_start().
    void add_step(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const;
    void add_constrain_start(gpu::Plan& plan) const;

    /// Velocity Verlet finishes each step with the forces of the next. To read its velocities where
    /// workload_of(step).completes_velocities, compute the forces as that step would and run this.
    void complete_velocities(gpu::Plan& plan, std::int64_t step);

    // These wait for the device.
    FetchedSamples take_samples() const { return coupling_.take_samples(); }
    CouplingState coupling_state() const { return coupling_.read_state(); }

    /// After the atoms of `state` have been uploaded again.
    void restart_from(const State& state);

    /// The last step at which velocity Verlet's velocities were complete.
    std::int64_t velocity_sync_step() const { return velocity_sync_step_; }

    /// Adds what corrects a step's new positions and velocities, before they are measured.
    std::function<void(gpu::Plan&, const StepWorkload&, int step_offset)> add_after_drift;

    bool carries_sites() const { return carries_sites_; }
    const Constraints& constraints() const { return constraints_; }

private:
    void add_update(gpu::Plan& plan, const StepWorkload& workload, double kick_time,
                    int step_offset) const;
    void add_coupled_update(gpu::Plan& plan, double virial_factor, bool measures,
                            int step_offset) const;
    void add_half_kick(gpu::Plan& plan) const;
    void add_constrain_positions(gpu::Plan& plan, bool is_last_round) const;
    void add_couple_velocities(gpu::Plan& plan, StepWorkload workload, int step_offset) const;
    std::shared_ptr<gpu::Program> compile(bool with_virial) const;
    std::shared_ptr<gpu::Program> compile_waters() const;
    int water_blocks() const;
    bool is_velocity_verlet() const { return settings_.integrator == Integrator::velocity_verlet; }

    const domain::Domain& domain_;
    Settings settings_;
    bool carries_sites_;
    Driving driving_;
    Perturbation perturbation_;
    Constraints constraints_;
    Coupling coupling_;
    std::int64_t velocity_sync_step_ =
        0;  // at which velocity Verlet's velocities are already complete
    gpu::Buffer<float4> scratch_;
    std::shared_ptr<gpu::Program> waters_;  // null unless a CPU moves them in its vectors
    std::shared_ptr<gpu::Program> plain_, with_virial_;
};

}  // namespace tessera::dynamics
