#pragma once

#include <map>
#include <memory>
#include <vector>

#include "engine/profile.h"
#include "engine/workspace.h"

namespace tessera::engine {

/// Submits steps to the device, as plans that are recorded once and replayed.
class Stepper {
public:
    Stepper(Workspace& workspace, const Blueprint& blueprint);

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
    struct Stretch {
        bool searches = false;
        std::vector<Step> steps;
        auto operator<=>(const Stretch&) const = default;
    };

    void compile_ahead() const;
    bool search_apart();
    Stretch next_stretch(std::int64_t end, bool measures_all) const;
    gpu::Executable& executable_for(const Stretch& stretch);
    void submit(const Stretch& stretch);

    Workspace& workspace_;
    const Blueprint& blueprint_;
    Profile profile_;
    std::map<Stretch, std::unique_ptr<gpu::Executable>> executables_;
    int revision_ = 0;
};

}  // namespace tessera::engine
