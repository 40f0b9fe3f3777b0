#pragma once

#include <array>

#include "domain/domain.h"
#include "dynamics/driving.h"
#include "dynamics/perturbation.h"
#include "model/stepping.h"

namespace tessera::dynamics {

/// One application of the constraints, to velocities, displacements or forces.
struct ConstraintPass {
    gpu::Buffer<float4> rates;   // by slot, halo included; w is the inverse mass
    gpu::Buffer<Status> status;  // halted if the constraints fail
    double time = 0;  // positions + time * rates meet the constraints; zero: no length changes
    int step_offset = 0;
    double virial_factor = 0;     // scales LINCS's sum of r (x) impulse into the virial
    bool must_hold = true;        // otherwise a failure does not halt
    bool measures = false;        // LINCS sums the errors that it leaves
    bool are_velocities = false;  // and so lack the flow
    double frozen_share = 0;      // of a wholly frozen atom's inverse mass
    bool holds_frozen = true;     // rates along frozen axes end as zero
    bool drifts = false;          // LINCS also moves its atoms at the new rates
};

/// The owned update groups, listed by kind (kernels/dynamics/groups.h).
class GroupList {
public:
    /// With `carries_sites`, a water's entry names its virtual site, which has none of its own.
    GroupList(const domain::Domain& domain, const System& system, const Driving& driving,
              const Perturbation& perturbation, bool carries_sites);

    void add_after_sort(gpu::Plan& plan) const;

    /// Constrains rigid waters (SETTLE) and stars, such as CH3.
    void add_constrain(gpu::Plan& plan, const ConstraintPass& pass) const;

    /// Sums the errors in the stars' present lengths. With a virial factor, it adds the virial of
    /// projecting the rates as well, and leaves them as they are. The positions are `time` after
    /// the step's lambda.
    void add_measure(gpu::Plan& plan, const gpu::Buffer<float4>& rates, double virial_factor,
                     double time = 0) const;

    /// A system without constraints has no list.
    bool empty() const { return size() == 0; }
    int size() const { return starts_.back(); }
    int start_of(int list) const { return starts_[list]; }
    const gpu::Buffer<int4>& entries() const { return entries_; }
    const gpu::Buffer<float4>& lengths() const { return lengths_; }
    const gpu::Buffer<float4>& length_changes() const { return length_changes_; }

private:
    const domain::Domain& domain_;
    const Driving& driving_;
    const Perturbation& perturbation_;
    std::array<int, GROUP_LISTS + 1> starts_{};
    gpu::Buffer<GroupTemplate> templates_;
    gpu::Buffer<int> list_starts_, list_ends_;
    gpu::Buffer<int4> entries_;
    gpu::Buffer<float4> lengths_, length_changes_;
    std::shared_ptr<gpu::Program> program_;
};

/// LINCS, for the coupled constraints outside update groups.
class Lincs {
public:
    Lincs(const domain::Domain& domain, const System& system, const ConstraintSettings& settings,
          const Driving& driving, const Perturbation& perturbation);

    bool empty() const { return members_.size() == 0; }

    /// Not if blocks overlap, since others then still read a block's positions.
    bool can_drift() const { return spare_.size() == 0; }

    /// Positions in the halo must be current.
    void add_constrain(gpu::Plan& plan, const ConstraintPass& pass) const;

private:
    const domain::Domain& domain_;
    const Driving& driving_;
    const Perturbation& perturbation_;
    LincsEffort effort_;
    int launches_ = 0;
    gpu::Buffer<BlockMember> members_;
    gpu::Buffer<BlockLink> links_;
    gpu::Buffer<float> length_changes_;
    gpu::Buffer<float4> spare_;  // second buffer for overlapping blocks; otherwise empty
    std::shared_ptr<const gpu::Kernel> kernel_;
};

struct Constraints {
    Constraints(const domain::Domain& domain, const System& system, const Settings& settings,
                const Driving& driving, const Perturbation& perturbation, bool carries_sites)
        : groups(domain, system, driving, perturbation, carries_sites),
          lincs(domain, system, settings.constraints, driving, perturbation) {}

    void add_constrain(gpu::Plan& plan, const ConstraintPass& pass) const {
        groups.add_constrain(plan, pass);
        lincs.add_constrain(plan, pass);
    }

    GroupList groups;
    Lincs lincs;
};

}  // namespace tessera::dynamics
