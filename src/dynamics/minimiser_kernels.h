#pragma once

#include <limits>

#include "dynamics/constraints.h"

namespace tessera::dynamics {

/// The per-atom work of minimisation on the device. Every call blocks, and is collective.
class MinimiserKernels {
public:
    MinimiserKernels(const domain::Domain& domain, const Constraints& constraints,
                     const Settings& settings);

    /// Consumes the device's forces, which belong to `potential`, and returns their norms.
    ForceNorms evaluate(Potential potential) const;

    /// Undoes the last displacement if `retreats`, then moves by force_weight * force +
    /// displacement_weight * the last displacement. force_weight must be 0 except after evaluate().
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

/// Minimisation on a device. The subclass supplies the kernels, since a sort may rebuild them.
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

    /// Called after each move: the only time at which atoms may change slots.
    virtual void note_new_positions() = 0;

    bool move(bool retreats, double force_weight, double displacement_weight) {
        has_moved_ = minimiser().move(retreats, force_weight, displacement_weight);
        note_new_positions();
        return has_moved_;
    }

    bool has_moved_ = false;
};

}  // namespace tessera::dynamics
