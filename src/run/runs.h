#pragma once

#include <functional>
#include <vector>

#include "run/replicas.h"
#include "run/run.h"

namespace tessera::run {

/// The runs of an ensemble, each of which keeps its trouble to itself. Every rank makes every call.
class Runs {
public:
    /// `runs` has one for each local replica, at that replica's index.
    Runs(Replicas& replicas, std::vector<Run*> runs)
        : replicas_(replicas), runs_(std::move(runs)) {}

    const Replicas& replicas() const { return replicas_; }
    Run& operator[](int replica) const { return *runs_[replica]; }

    /// Does `work` on the local runs that have not ended, side by side. An error ends its run.
    void attempt(const std::function<void(int replica, Run& run)>& work);

    bool any_has_failed() const;

    /// Where every replica stands.
    std::vector<Standing> survey() const;

private:
    Replicas& replicas_;
    std::vector<Run*> runs_;
};

}  // namespace tessera::run
