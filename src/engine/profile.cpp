#include "engine/profile.h"

#include <numeric>
#include <utility>

#include "domain/decomposition.h"
#include "mpi/every_rank.h"
#include "support/arithmetic.h"
#include "support/checksum.h"

namespace tessera::engine {
namespace {

using domain::imbalance_of;
using gpu::Phase;

/// A single GPU times its first steps, for short runs. In their place it then times two batches at
/// the start of the second list lifetime, and of further ones ever further apart. The first batch
/// has the search, and the second stands for the rest of the lifetime.
constexpr int first_steps_timed = 8;
constexpr std::int64_t window_spacing = 256;

constexpr int steps_in_timed_batch = 10;

/// Several GPUs time a few steps at the start of a list's lifetime, and more rarely once they are
/// in balance: a timed step overlaps nothing, and takes twice as long.
constexpr int timing_interval = 200, timing_interval_in_balance = 1600;

constexpr int steps_per_balance = 8;

/// Moving boundaries costs more than so little imbalance does.
constexpr double tolerated_imbalance = 0.02;

/// The weight of earlier loads in the reported imbalance.
constexpr double load_memory = 0.6;

/// The phases whose time follows a rank's share of the atoms.
constexpr Phase movable_work[] = {Phase::prune,  Phase::pairs,  Phase::spread,
                                  Phase::gather, Phase::bonded, Phase::update};

std::size_t card_of(const gpu::DeviceInfo& device) {
    return device.card_uuid.empty() ? 0 : checksum(device.card_uuid);
}

gpu::PhaseSeconds with_mesh_copies_in_halos(gpu::PhaseSeconds seconds) {
    seconds[static_cast<int>(Phase::halos)] += seconds[static_cast<int>(Phase::mesh_copies)];
    return seconds;
}

}  // namespace

Profile::Profile(const RunSetup& setup, const gpu::DeviceInfo& device)
    : setup_(setup),
      on_gpu_(setup.ranks.any(device.capabilities.is_gpu)),
      cards_(from_every_rank(setup.ranks, card_of(device))),
      window_start_(setup.schedule.search_interval),
      is_balancing_(setup.domains() > 1),
      recent_loads_(setup.domains()) {}

bool Profile::opens_window(std::int64_t step) const {
    return on_gpu_ && !setup_.has_several_ranks() && steps_ >= window_start_ &&
           falls_on(step, setup_.schedule.search_interval);
}

bool Profile::wants_timing(std::int64_t step) const {
    if (!on_gpu_) return true;
    if (!setup_.has_several_ranks())
        return steps_ < first_steps_timed || opens_window(step) || rest_of_window_ > 0;
    const int interval = is_balancing_ ? timing_interval : timing_interval_in_balance;
    return !end_of_last_timing_ || steps_ + steps_in_timed_batch >= *end_of_last_timing_ + interval;
}

std::optional<int> Profile::most_steps_from(std::int64_t step) const {
    if (!on_gpu_ || !wants_timing(step)) return {};
    return round_up(steps_in_timed_batch,
                    setup_.has_several_ranks() ? 1 : setup_.schedule.prune_interval);
}

void Profile::run_timed(gpu::Executable& executable, std::int64_t step, int steps) {
    // A batch that was cut short has more or less than its share of pruning.
    const bool is_typical = steps % setup_.schedule.prune_interval == 0;
    const int represented = is_typical ? std::max(steps, rest_of_window_) : steps;
    rest_of_window_ = std::max(rest_of_window_ - represented, 0);
    if (opens_window(step)) {
        if (!std::exchange(has_had_window_, true)) {
            sampled_ = {};
            timed_steps_ = 0;
        }
        rest_of_window_ = setup_.schedule.search_interval - steps;
        window_start_ = steps_ * window_spacing;
    }
    gpu::PhaseSeconds seconds{};
    const mpi::MessageClock clock(messages_);
    executable.run_timed(seconds);
    add_steps(steps);
    timed_steps_ += represented;
    end_of_last_timing_ = steps_;
    for (int phase = 0; phase < gpu::phase_count; ++phase)
        sampled_[phase] += seconds[phase] * represented / steps;
    for (const Phase phase : movable_work) load_ += seconds[static_cast<int>(phase)];
    load_steps_ += steps;
}

std::vector<PhaseTime> Profile::phase_times() const {
    const double sampled = std::accumulate(sampled_.begin(), sampled_.end(), 0.0);
    std::vector<PhaseTime> times;
    const gpu::PhaseSeconds rows = with_mesh_copies_in_halos(sampled_);
    for (int phase = 0; phase < gpu::phase_count; ++phase) {
        if (static_cast<Phase>(phase) == Phase::mesh_copies) continue;
        double seconds =
            sampled > 0 ? rows[phase] / sampled * (wall_seconds_ - search_seconds_) : 0;
        if (static_cast<Phase>(phase) == Phase::search) seconds += search_seconds_;
        if (seconds > 0)
            times.push_back({std::string(name_of(static_cast<Phase>(phase))), seconds});
    }
    return times;
}

std::vector<PhaseTime> Profile::step_times() const {
    std::vector<PhaseTime> times;
    const auto add = [&](std::string_view name, double seconds, std::int64_t steps) {
        double share = steps > 0 ? seconds / static_cast<double>(steps * setup_.ranks.size()) : 0;
        setup_.ranks.sum({&share, 1});
        times.push_back({std::string(name), share});
    };
    const gpu::PhaseSeconds rows = with_mesh_copies_in_halos(sampled_);
    for (int phase = 0; phase < gpu::phase_count; ++phase)
        add(name_of(static_cast<Phase>(phase)), rows[phase], timed_steps_);
    add("repartition", search_seconds_, steps_);
    add("halo_transfer", messages_.halos, timed_steps_);
    add("mesh_transfer", messages_.mesh, timed_steps_);
    add("waiting", messages_.waiting, timed_steps_);
    return times;
}

void Profile::balance(domain::Decomposition& decomposition) {
    if (setup_.domains() == 1 || load_steps_ < steps_per_balance) return;
    std::vector<double> loads(setup_.ranks.size());
    loads[setup_.ranks.rank()] = load_ / load_steps_;
    setup_.ranks.sum(loads);
    loads = domain::pooled_by_card(std::span(loads).first(setup_.domains()), cards_);
    load_ = 0;
    load_steps_ = 0;
    for (int rank = 0; rank < setup_.domains(); ++rank)
        recent_loads_[rank] = load_memory * recent_loads_[rank] + loads[rank];
    is_balancing_ = !setup_.deterministic && imbalance_of(loads) > tolerated_imbalance;
    if (is_balancing_) decomposition.balance(loads);
}

double Profile::imbalance() const {
    return imbalance_of(recent_loads_);
}

}  // namespace tessera::engine
