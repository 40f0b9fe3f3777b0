#pragma once

#include <functional>
#include <limits>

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

/// It reaches the device through its owner, which may build new stages whenever it sorts.
class DeviceLandscape : public Landscape {
public:
    /// `compute_forces` sorts, searches and leaves the forces on the device. `strides` returns the
    /// stage whose last survey is still valid for the present slots.
    DeviceLandscape(std::function<Potential()> compute_forces, std::function<Strides&()> strides)
        : compute_forces_(std::move(compute_forces)), strides_(std::move(strides)) {}

    double resolution() const override { return std::numeric_limits<float>::epsilon(); }

    Survey survey() override {
        Potential potential = compute_forces_();
        return strides_().survey(std::move(potential));
    }

    bool stride(double force_weight, double stride_weight) override {
        return moved_ = strides_().move(false, force_weight, stride_weight);
    }

    bool rescale_stride(double factor) override {
        return moved_ = strides_().move(moved_, 0, factor);
    }

private:
    std::function<Potential()> compute_forces_;
    std::function<Strides&()> strides_;
    bool moved_ = false;
};

}  // namespace tessera::dynamics
