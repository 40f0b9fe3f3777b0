#pragma once

#include <memory>
#include <vector>

#include "domain/all_ranks.h"
#include "domain/force.h"
#include "domain/layout.h"
#include "model/pull_code.h"

#include "kernels/formulas/pull_kinds.h"

namespace tessera::forces {

#include "kernels/forces/pull_records.h"

/// The pull code. Several ranks exchange the positions of the pulled atoms, and each of them then
/// finds the same coordinates.
class PullForce : public domain::Force {
public:
    PullForce(domain::Domain& domain, const System& system, const Settings& settings);

    void add_start(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const override;
    void add_finish(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const override;
    void add_after_drift(gpu::Plan& plan, const StepWorkload& workload,
                         int step_offset) const override;

    void start_from(const State& start) override;
    int message_rounds() const override { return total_ ? 1 : 0; }
    void save(ForceStates& states) const override;

    void add_readings(Potential& potential) const override;
    std::int64_t steps_on_record() const override;
    void read_rows(std::int64_t first, std::int64_t end, std::vector<PullRow>& rows) const override;

private:
    void upload_groups();
    void prepare_constraints(const Settings& settings);
    void add_exchange(gpu::Plan& plan) const;
    const gpu::Buffer<float4>& places() const;
    std::vector<gpu::Argument> with_groups(int step_offset, std::vector<gpu::Argument> own) const;
    void add_sums(gpu::Plan& plan, int step_offset) const;
    void add_pushes(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const;
    std::int64_t present_step() const;
    std::vector<PullReadingRecord> read_ring(std::int64_t first_row, std::int64_t rows) const;

    const domain::Domain& domain_;
    PullCode code_;
    std::int64_t first_step_;
    int row_interval_;
    float cylinder_radius_;
    bool follows_centres_;
    int energy_sum_;  // constraints alone add nothing to it
    int slope_sum_ = 0;
    int work_groups_ = 0;
    std::vector<double> starts_;

    std::shared_ptr<gpu::Program> program_;
    gpu::Buffer<PullMemberRecord> members_;
    gpu::Buffer<PullGroupRecord> groups_;
    gpu::Buffer<int> group_of_part_;
    gpu::Buffer<PullPartRecord> parts_;
    gpu::Buffer<PullCoordinateRecord> coordinates_;
    gpu::Buffer<PullClockRecord> timing_;
    gpu::Buffer<std::byte> centres_, measures_;  // each work-group's scratch
    gpu::Buffer<float4> followed_;
    gpu::Buffer<PullReadingRecord> readings_;

    // Only for constraints.
    std::shared_ptr<const gpu::Kernel> constrain_;
    float tolerance_ = 0;
    bool is_langevin_ = false;
    gpu::Buffer<PullMoverRecord> movers_;
    gpu::Buffer<std::byte> bodies_, ties_;

    // Only for several ranks.
    gpu::Buffer<float4> gathered_;  // the members' positions, and then their velocities
    std::optional<domain::RankTotal> total_;
};

}  // namespace tessera::forces
