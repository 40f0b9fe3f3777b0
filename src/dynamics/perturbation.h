#pragma once

#include "domain/domain.h"
#include "dynamics/records.h"

namespace tessera::dynamics {

/// Masses and constraint lengths that depend on lambda. The kernels of the update follow them and
/// sum their shares of dH/dl, with no launch of its own.
class Perturbation {
public:
    /// Allocates the sums of those shares.
    Perturbation(domain::Domain& domain, const System& system, const Settings& settings);
    Perturbation(const Perturbation&) = delete;

    /// For kernels/dynamics/perturbation.h.
    gpu::Constants constants() const;

    bool changes_masses() const { return mass_sum_ != NO_SUM; }
    bool changes_lengths() const { return constraint_sum_ != NO_SUM; }

    /// By template atom: the mass in state A, and its change.
    const gpu::Buffer<float2>& masses() const { return masses_; }

    /// By how much slow growth moves lambda in this time.
    float lambda_after(double time) const { return static_cast<float>(lambda_per_time_ * time); }

private:
    int mass_sum_ = NO_SUM, constraint_sum_ = NO_SUM;
    double lambda_per_time_;
    gpu::Buffer<float2> masses_;
};

}  // namespace tessera::dynamics
