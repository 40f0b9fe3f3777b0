#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "engine/options.h"
#include "model/settings.h"
#include "model/system.h"
#include "mpi/communicator.h"
#include "output/rerun_record.h"

namespace tessera::run {

struct RerunOptions {
    std::filesystem::path trajectory;
    output::RerunFiles files;
    engine::SimulationOptions simulation;
    bool rebuilds_sites = false;  // otherwise virtual sites count where the frames have them
    std::optional<double> max_hours;

    /// Asked between frames: the signal that wants the rerun stopped, or zero.
    std::function<int()> stop_signal = [] { return 0; };
};

struct RerunResult {
    std::int64_t frames = 0;
    double seconds = 0;     // of the loop over the frames
    bool finished = false;  // and not stopped early
};

/// Computes the potential of every frame of a trajectory, as `gmx mdrun -rerun` does, and tells the
/// user. No file changes until the first frame has been read and the simulation made. A faulty
/// frame is an InputError, and the files then hold the frames before it. Every rank must call; the
/// root reads and writes.
RerunResult rerun(const System& system, const Settings& settings, RerunOptions options,
                  const mpi::Communicator& ranks);

}  // namespace tessera::run
