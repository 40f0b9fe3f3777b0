#pragma once

#include <limits>

#include "dynamics/constraints.h"

namespace tessera::dynamics {

/// The per-atom work of a MinimiserBackend on the device. Its calls wait, and all ranks make them.
class MinimiserKernels {
public:
    MinimiserKernels(const domain::Domain& domain, const Constraints& constraints,
                     const Settings& settings);

    /// Takes the forces, which belong to `potential`.
    ForceNorms evaluate(Potential potential) const;

    /// Takes the last displacement back if it `retreats`, and then moves by force_weight * force +
    /// displacement_weight * the last displacement. A force has weight only right after evaluate().
    bool move(bool retreats, double force_weight, double displacement_weight);

private:
    const domain::Domain& domain_;
    const Constraints& constraints_;
    int displacement_ = 0;  // counted only for conjugate gradients
    domain::Sums sums_;
    gpu::Buffer<float4> pulls_, planned_, earlier_pulls_;
    gpu::Buffer<Extremes> extremes_;
    gpu::Buffer<Status> outcome_;  // a broken constraint halts this, and not the simulation
    std::shared_ptr<gpu::Program> program_;
};

/// It reaches the device through its owner, which may build new stages whenever it sorts.
class DeviceMinimiserBackend : public MinimiserBackend {
public:
    double resolution() const final { return std::numeric_limits<float>::epsilon(); }

    ForceNorms evaluate() final {
        Potential potential = compute_forces();
        return minimiser().evaluate(std::move(potential));
    }

    bool displace(double force_weight, double displacement_weight) final {
        return move(false, force_weight, displacement_weight);
    }

    bool rescale_displacement(double factor) final { return move(has_moved_, 0, factor); }

private:
    virtual MinimiserKernels& minimiser() = 0;

    /// Leaves the forces on the device.
    virtual Potential compute_forces() = 0;

    /// The only time at which slots may change.
    virtual void note_new_positions() = 0;

    bool move(bool retreats, double force_weight, double displacement_weight) {
        has_moved_ = minimiser().move(retreats, force_weight, displacement_weight);
        note_new_positions();
        return has_moved_;
    }

    bool has_moved_ = false;
};

}  // namespace tessera::dynamics
