#pragma once

#include <optional>
#include <string>
#include <vector>

#include "output/progress.h"
#include "run/context.h"
#include "run/replicas.h"

namespace tessera::run {

/// Tells the user how several replicas go, in one progress bar and one result. A run that is alone
/// speaks for itself.
class EnsembleReporter {
public:
    EnsembleReporter(const Replicas& replicas, const RunOptions& options);

    void start_clock(const std::vector<Standing>& standings);
    void reached(const std::vector<Standing>& standings);
    void conclude(const std::vector<Standing>& standings, const std::string& remarks);

private:
    void show_progress(const std::vector<Standing>& standings);

    /// The time that all replicas have simulated, over the time that they took together.
    static double summed_speed(const std::vector<Standing>& standings);

    const Replicas& replicas_;
    const RunOptions& options_;
    bool speaks_;
    double clock_start_ = 0;
    double share_at_start_ = 0;
    std::optional<output::Progress> progress_;
};

}  // namespace tessera::run
