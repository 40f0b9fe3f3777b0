#pragma once

#include <functional>
#include <vector>

#include "domain/domain.h"
#include "dynamics/driving.h"
#include "dynamics/perturbation.h"
#include "model/corrections.h"
#include "model/stepping.h"

namespace tessera::dynamics {

/// Samples that have left the device. The call works them out, with the parameters of that moment.
using FetchedSamples = std::function<std::vector<Sample>()>;

/// Thermostats, the barostat, motion removal and the samples, all kept on the device.
class Coupling {
public:
    /// Declares the baths' temperatures as parameters.
    Coupling(domain::Domain& domain, const System& system, const Settings& settings,
             const Driving& driving, const Perturbation& perturbation);
    Coupling(const Coupling&) = delete;

    /// Adds `sample_weight` times the present kinetic energy to that of the step, and measures what
    /// the thermostat and motion removal need if they are among the workload.
    void add_measure(gpu::Plan& plan, double sample_weight, const StepWorkload& workload) const;

    /// Turns what was measured into a sample and new velocities, positions and box.
    void add_couple(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const;

    void add_limit_skew(gpu::Plan& plan) const;

    // These wait for the device.
    FetchedSamples take_samples() const;
    CouplingState read_state() const;
    void restart_from(const State& start);

    const gpu::Buffer<CouplingParameters>& parameters() const { return device_parameters_; }
    const gpu::Buffer<AnnealingPoint>& annealing() const { return annealing_; }

private:
    Sample read_sample(const SampleHeader& header, std::span<const float2> totals,
                       std::span<const float> baths) const;
    std::size_t links() const { return chains_.size() / 2; }

    const domain::Domain& domain_;
    const Driving& driving_;
    const Perturbation& perturbation_;
    Corrections corrections_;
    CouplingParameters parameters_;
    domain::Sums sums_;
    domain::RankTotal total_, potential_total_;
    gpu::Buffer<CouplingParameters> device_parameters_;
    gpu::Buffer<AnnealingPoint> annealing_;
    gpu::Buffer<float2> totals_;
    gpu::Buffer<CouplingMemory> memory_;
    gpu::Buffer<float> chains_;  // the velocities of all links, then their positions
    gpu::Buffer<Adjustments> adjustments_;
    gpu::Buffer<int> sample_count_;
    gpu::Buffer<SampleHeader> sample_headers_;
    gpu::Buffer<float2> sample_totals_;
    gpu::Buffer<float> sample_baths_;
    std::shared_ptr<gpu::Program> measuring_, coupling_;
};

}  // namespace tessera::dynamics
