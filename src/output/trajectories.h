#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/settings.h"
#include "model/system.h"
#include "output/h5md.h"
#include "output/prefix.h"

namespace tessera::output {

bool has_frame(const OutputSettings& output, std::int64_t step);

/// The first multiple of `interval` after `step`; the greatest possible step for an interval of 0.
std::int64_t next_multiple(std::int64_t step, int interval);

std::int64_t next_frame_after(const OutputSettings& output, std::int64_t step);

/// The shorter of the deck's two intervals for positions; zero if it has neither.
int h5md_interval(const OutputSettings& output);

/// The XTC, TRR and H5MD files of a run. The system must outlive it.
class Trajectories {
public:
    static std::vector<std::string> suffixes(const Settings& settings, bool h5md);

    /// Appends to files that have been rewound to their OutputPosition, or starts new ones.
    Trajectories(const System& system, const Settings& settings, const Prefix& prefix, bool h5md,
                 const std::vector<OutputPosition>& positions);

    /// Writes the frame to each file whose output interval divides its step.
    void append(const Frame& frame);
    void append_to_trr(const Frame& frame);

    std::vector<OutputPosition> output_positions();

private:
    void append_compressed(Frame frame);

    const System& system_;
    OutputSettings output_;
    std::optional<File> xtc_, trr_;
    std::optional<H5md> h5md_;
};

}  // namespace tessera::output
