#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "domain/force.h"
#include "engine/biased_steps.h"
#include "engine/profile.h"
#include "engine/step_context.h"
#include "gpu/joint_launches.h"
#include "support/stopwatch.h"

namespace tessera::engine {

/// Submits steps to the device, as plans that are recorded once and replayed.
class Stepper {
public:
    Stepper(StepContext& context, const RunSetup& setup);

    /// Returns once the last of the steps are in the device's queue.
    void submit(std::int64_t steps, bool measures_all);

    /// Returns when they are done, and takes again those that an overflow has lost.
    void wait();

    const Profile& profile() const { return profile_; }

private:
    /// What one plan does. It spans up to a list's lifetime.
    struct StepBatch {
        bool searches = false;
        bool is_timed = false;  // phase by phase, so that no launches are joined
        std::vector<StepWorkload> steps;
        auto operator<=>(const StepBatch&) const = default;
    };

    void compile_ahead();
    void submit_next_steps();
    bool search_on_host();
    StepBatch next_batch(std::int64_t end, std::int64_t steps_in_queue) const;
    StepBatch batch_until(std::int64_t end) const;
    gpu::Executable& executable_for(const StepBatch& batch);
    void submit_batch(const StepBatch& batch);

    StepContext& context_;
    const RunSetup& setup_;
    Profile profile_;
    std::map<StepBatch, std::unique_ptr<gpu::Executable>> executables_;
    std::optional<BiasedSteps> biased_;  // in their place
    int revision_ = 0;

    gpu::JointLaunches joints_;
    std::set<domain::ForceKernels> joined_;  // the kinds of step that go through `joints_`

    std::int64_t end_ = 0;  // of the steps that have been asked for
    bool measures_all_ = false;
    std::optional<Stopwatch> busy_;  // until they are done
};

}  // namespace tessera::engine
