#include "run/origin.h"

#include <cstdio>
#include <random>

#include "model/thermodynamics.h"
#include "output/process.h"
#include "run/agreement.h"
#include "run/continuation.h"
#include "support/format.h"

namespace tessera::run {
namespace {

namespace fs = std::filesystem;

namespace {

void require_same_file(const mpi::Communicator& ranks, const fs::path& path,
                       const std::optional<output::Checkpoint>& read) {
    if (ranks.size() == 1) return;
    const std::string complaint =
        format("the ranks do not all see the same {}, as they would in a shared folder",
               path.empty() ? "-t file" : path.string());
    require_agreement(ranks, complaint,
                      {{"the saved state", read ? format("step {}", read->state.step) : "none"}});
    if (read) require_agreement(ranks, complaint, facts_of(*read));
}

}  // namespace

/// Does what only the root may do. If that is refused, every rank throws.
void on_root(const mpi::Communicator& ranks, const std::function<void()>& action) {
    std::string refusal;
    try {
        if (ranks.is_root()) action();
    } catch (const InputError& error) {
        refusal = error.what();
    }
    const auto told = ranks.all_gather(std::as_bytes(std::span(refusal))).front();
    if (!told.empty())
        throw InputError(std::string{reinterpret_cast<const char*>(told.data()), told.size()});
}

}  // namespace

Origin::Origin(RunOptions options, const mpi::Communicator& ranks)
    : options_(std::move(options)), ranks_(ranks) {
    on_root(ranks_, [&] { lock_ = std::make_unique<output::PrefixLock>(options_.files.prefix); });
    if (options_.resume) {
        on_every_rank(ranks_, [&] { find_checkpoint(); });
        require_same_file(ranks_, options_.files.prefix.checkpoint(), resumed_);
        if (resumed_) return;
        note("There is no checkpoint yet, so the run starts from the beginning.");
    }
    on_every_rank(ranks_, [&] {
        if (!options_.earlier_state.empty()) earlier_ = read_earlier_run(options_.earlier_state);
    });
    require_same_file(ranks_, options_.earlier_state, earlier_);
}

void Origin::note(const std::string& text) {
    if (ranks_.is_root()) output::tell(text);
    options_.files.notes.push_back(text);
}

void Origin::find_checkpoint() {
    const fs::path newest = options_.files.prefix.checkpoint();
    const fs::path previous = options_.files.prefix.previous_checkpoint();
    try {
        if (fs::exists(newest)) resumed_ = output::read_checkpoint(newest);
    } catch (const output::DamagedCheckpoint& damage) {
        if (!fs::exists(previous)) {
            throw InputError(format("{}, and there is no earlier checkpoint", damage.what()));
        }
        note(format("tessera: warning: {}; going back to {}", damage.what(), previous.string()));
        newest_checkpoint_is_damaged_ = true;
    }
    // A kill between the two renames of a new checkpoint also leaves only this one.
    if (!resumed_ && fs::exists(previous)) resumed_ = output::read_checkpoint(previous);
}

std::optional<Box> Origin::first_box() const {
    if (resumed_) return resumed_->first_box;
    if (earlier_) return earlier_->state.box;
    return {};
}

void Origin::keep_open_intervals(Settings& settings) {
    if (!resumed_) return;
    for (const std::string& line : output::keep_open_intervals(resumed_->fingerprint, settings))
        note(line);
}

bool Origin::is_complete(const System& system, const Settings& settings) const {
    if (!resumed_) return false;
    bool complete = false;
    on_root(ranks_, [&] {
        const output::Prefix& prefix = options_.files.prefix;
        output::check_resumable(system, settings, options_.files, *resumed_);
        if (resumed_->state.step > last_step_of(settings)) {
            throw InputError(format("{} has taken {} steps already, more than the {} asked for",
                                    prefix.text(), resumed_->state.step - settings.first_step,
                                    settings.steps));
        }
        complete =
            resumed_->state.step == last_step_of(settings) && fs::exists(prefix.final_structure());
        if (complete)
            std::printf("%s is complete already; a larger --steps extends it.\n",
                        prefix.text().c_str());
    });
    return ranks_.any(complete);
}

/// 31 bits, so that the seed can be put into any mdp.
std::uint64_t Origin::draw_seed(const char* option) {
    std::uint64_t seed = std::random_device()() >> 1;
    ranks_.broadcast(std::as_writable_bytes(std::span(&seed, 1)));
    options_.files.notes.push_back(format("Drew {} = {}", option, seed));
    return seed;
}

State Origin::starting_state(const System& system, const Settings& settings, State state) {
    if (resumed_) {
        note(format("Resuming at step {}.", resumed_->state.step));
        const bool replays = options_.deterministic && resumed_->anchor;
        state = std::move(replays ? *resumed_->anchor : resumed_->state);
        resumed_->state = {};
        resumed_->anchor.reset();
        return state;
    }
    if (earlier_) {
        note(begin_stage(system, settings, options_.earlier_state, std::move(*earlier_), state));
    }
    state.seed = settings.seed ? *settings.seed : draw_seed("ld-seed");
    if (const auto& generation = settings.generate_velocities;
        generation && !settings.minimises()) {
        const std::uint64_t seed = generation->seed ? *generation->seed : draw_seed("gen-seed");
        generate_velocities(system, generation->temperature, seed, state);
    }
    return state;
}

std::unique_ptr<output::Recorder> Origin::open_files(const System& system, const Settings& settings,
                                                     const std::vector<std::string>& energy_terms,
                                                     const Box& box, const State& input) const {
    ranks_.barrier();  // no file moves while another rank may still be reading it
    std::unique_ptr<output::Recorder> recorder;
    on_root(ranks_, [&] {
        // Otherwise the next checkpoint would push out the good one and keep the damaged one.
        if (newest_checkpoint_is_damaged_) output::back_up(options_.files.prefix.checkpoint());
        recorder = std::make_unique<output::Recorder>(system, settings, energy_terms,
                                                      options_.files, box, input, resumed());
    });
    return recorder;
}

}  // namespace tessera::run
