#include "output/trajectories.h"

#include <algorithm>
#include <array>
#include <limits>

#include "output/trr.h"
#include "output/xtc.h"

namespace tessera::output {
namespace {

std::array<int, 4> intervals_of(const OutputSettings& output) {
    return {output.position_interval, output.velocity_interval, output.force_interval,
            output.compressed_interval};
}

bool has_trr(const Settings& settings) {
    const OutputSettings& output = settings.output;
    return settings.minimises() || output.position_interval > 0 || output.velocity_interval > 0 ||
           output.force_interval > 0;
}

}  // namespace

bool has_frame(const OutputSettings& output, std::int64_t step) {
    return std::ranges::any_of(intervals_of(output),
                               [&](int interval) { return falls_on(step, interval); });
}

std::int64_t next_multiple(std::int64_t step, int interval) {
    if (interval <= 0) return std::numeric_limits<std::int64_t>::max();
    return step - (step % interval + interval) % interval + interval;
}

std::int64_t next_frame_after(const OutputSettings& output, std::int64_t step) {
    std::int64_t next = std::numeric_limits<std::int64_t>::max();
    for (const int interval : intervals_of(output))
        next = std::min(next, next_multiple(step, interval));
    return next;
}

int h5md_interval(const OutputSettings& output) {
    const auto [shorter, longer] =
        std::minmax(output.position_interval, output.compressed_interval);
    return shorter > 0 ? shorter : longer;
}

std::vector<std::string> Trajectories::suffixes(const Settings& settings, bool h5md) {
    std::vector<std::string> list;
    if (settings.output.compressed_interval > 0) list.emplace_back(".xtc");
    if (has_trr(settings)) list.emplace_back(".trr");
    if (h5md) list.emplace_back(".h5md");
    return list;
}

Trajectories::Trajectories(const System& system, const Settings& settings, const Prefix& prefix,
                           bool h5md, const std::vector<OutputPosition>& positions)
    : system_(system), output_(settings.output) {
    if (output_.compressed_interval > 0) xtc_.emplace(prefix.with(".xtc"), File::Mode::write);
    if (has_trr(settings)) trr_.emplace(prefix.with(".trr"), File::Mode::write);
    if (!h5md) return;
    // Readers pair H5MD's datasets by row, so it holds only the fields that every frame has.
    const int interval = h5md_interval(output_);
    const H5md::Contents contents{.atoms = system.atom_count(),
                                  .velocities = falls_on(interval, output_.velocity_interval),
                                  .forces = falls_on(interval, output_.force_interval),
                                  .is_periodic_in_z = !settings.slab.has_walls};
    const auto position = std::ranges::find(positions, ".h5md", &OutputPosition::suffix);
    h5md_.emplace(prefix.with(".h5md"), contents,
                  position == positions.end() ? nullptr : &*position);
}

void Trajectories::append(const Frame& frame) {
    if (falls_on(frame.step, output_.compressed_interval)) append_compressed(frame);
    if (h5md_ && falls_on(frame.step, h5md_interval(output_))) h5md_->append(frame);

    Frame due = frame;
    if (!falls_on(frame.step, output_.position_interval)) due.positions = {};
    if (!falls_on(frame.step, output_.velocity_interval)) due.velocities = {};
    if (!falls_on(frame.step, output_.force_interval)) due.forces = {};
    if (due.positions.empty() && due.velocities.empty() && due.forces.empty()) return;
    append_to_trr(due);
}

void Trajectories::append_to_trr(const Frame& frame) {
    trr_->append(encode_trr(frame));
}

void Trajectories::append_compressed(Frame frame) {
    std::vector<Vec3> chosen;
    for (const int atom : system_.compressed_atoms) chosen.push_back(frame.positions[atom]);
    if (!chosen.empty()) frame.positions = chosen;
    xtc_->append(encode_xtc(frame, output_.compressed_precision));
}

std::vector<OutputPosition> Trajectories::output_positions() {
    std::vector<OutputPosition> list;
    if (xtc_) list.push_back(position_of(*xtc_));
    if (trr_) list.push_back(position_of(*trr_));
    if (h5md_) list.push_back(h5md_->output_position());
    return list;
}

}  // namespace tessera::output
