#pragma once

#include <map>
#include <memory>
#include <vector>

#include "engine/profile.h"
#include "engine/step_context.h"

namespace tessera::engine {

/// Submits steps to the device, as plans that are recorded once and replayed.
class Stepper {
public:
    Stepper(StepContext& context, const RunSetup& setup);

    /// Returns when the steps are done.
    void advance(std::int64_t steps, bool measures_all);

    const Profile& profile() const { return profile_; }

private:
    struct Step {
        dynamics::Needs needs;
        bool prunes = false;
        auto operator<=>(const Step&) const = default;
    };

    /// What one plan does. On a single rank it spans up to a list's lifetime.
    struct StepBatch {
        bool searches = false;
        std::vector<Step> steps;
        auto operator<=>(const StepBatch&) const = default;
    };

    void compile_ahead() const;
    bool search_apart();
    StepBatch next_batch(std::int64_t end, bool measures_all) const;
    gpu::Executable& executable_for(const StepBatch& batch);
    void submit(const StepBatch& batch);

    StepContext& context_;
    const RunSetup& setup_;
    Profile profile_;
    std::map<StepBatch, std::unique_ptr<gpu::Executable>> executables_;
    int revision_ = 0;
};

}  // namespace tessera::engine
