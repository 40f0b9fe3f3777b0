#pragma once

#include "dynamics/constraints.h"

namespace tessera::dynamics {

/// The per-atom work of a Landscape on the device. Its calls wait, and all ranks make them.
class Strides {
public:
    Strides(const domain::Domain& domain, const Constraints& constraints, const Settings& settings);

    /// Takes the forces, which belong to `potential`.
    Survey survey(Potential potential) const;

    /// Takes the last stride back if it `retreats`, and then moves by force_weight * force +
    /// stride_weight * the last stride. A force has weight only right after a survey.
    bool move(bool retreats, double force_weight, double stride_weight);

private:
    const domain::Domain& domain_;
    const Constraints& constraints_;
    int stride_ = 0;  // counted only for conjugate gradients
    domain::Sums sums_;
    gpu::Buffer<float4> pulls_, planned_, earlier_pulls_;
    gpu::Buffer<Extremes> extremes_;
    gpu::Buffer<Status> outcome_;  // a broken constraint halts this, and not the simulation
    std::shared_ptr<gpu::Program> program_;
};

}  // namespace tessera::dynamics
