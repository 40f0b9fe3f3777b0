#pragma once

#include <optional>

#include "domain/all_ranks.h"
#include "dynamics/records.h"

namespace tessera::dynamics {

/// Frozen atoms, accelerations and a deforming box. Most of their work is compiled into the other
/// kernels of the update, and a deck without them pays nothing.
class Driving {
public:
    Driving(const domain::Domain& domain, const System& system, const Settings& settings);
    Driving(const Driving&) = delete;

    /// What all kernels of the update need to know: HAS_FROZEN and HAS_FLOW.
    gpu::Constants constants() const;

    bool acts_on_atoms() const {
        return has_frozen_ || settings_.has_flow() || settings_.scales_atoms ||
               !settings_.accelerations.empty() || settings_.cosine_acceleration != 0;
    }

    /// Renews streaming(), if there is any.
    void add_fit_streaming(gpu::Plan& plan) const;

    /// Once the atoms have moved.
    void add_move_box(gpu::Plan& plan, int step_offset) const;

    const gpu::Buffer<DrivingParameters>& parameters() const { return parameters_; }
    const gpu::Buffer<Streaming>& streaming() const { return streaming_; }

private:
    const domain::Domain& domain_;
    DrivingSettings settings_;
    bool has_frozen_;
    gpu::Buffer<DrivingParameters> parameters_;
    gpu::Buffer<Streaming> streaming_;
    std::optional<domain::Sums> sums_;  // only with streaming
    std::optional<domain::RankTotal> total_;
    std::shared_ptr<gpu::Program> program_;
};

/// Kernels that sum over the owned atoms give each work-item this many slots,
int slots_per_summing_item(const domain::Domain& domain);

/// and need this many work-items.
int summing_items(const domain::Domain& domain);

}  // namespace tessera::dynamics
