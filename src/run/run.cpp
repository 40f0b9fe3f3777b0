#include "run/run.h"

#include <cstdio>
#include <random>

#include "model/thermodynamics.h"
#include "output/process.h"
#include "run/continuation.h"
#include "run/loop.h"
#include "run/pacer.h"
#include "support/format.h"

namespace tessera::run {
namespace {

namespace fs = std::filesystem;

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

Run::Run(RunOptions options, const mpi::Communicator& ranks)
    : options_(std::move(options)), ranks_(ranks) {
    listen_for_stop_signals();
    on_root(ranks_, [&] { lock_.emplace(options_.files.prefix); });
    if (options_.resume) find_checkpoint();
    if (!resumed_ && !options_.earlier_state.empty()) {
        earlier_ = read_earlier_run(options_.earlier_state);
    }
}

void Run::note(const std::string& text) {
    if (ranks_.is_root()) output::tell(text);
    options_.files.notes.push_back(text);
}

void Run::find_checkpoint() {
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
    if (!resumed_) note("There is no checkpoint yet, so the run starts from the beginning.");
}

std::optional<Box> Run::first_box() const {
    if (resumed_) return resumed_->first_box;
    if (earlier_) return earlier_->state.box;
    return {};
}

bool Run::is_complete(const System& system, const Settings& settings) const {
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
std::uint64_t Run::draw_seed(const char* option) {
    std::uint64_t seed = std::random_device()() >> 1;
    ranks_.broadcast(std::as_writable_bytes(std::span(&seed, 1)));
    options_.files.notes.push_back(format("Drew {} = {}", option, seed));
    return seed;
}

State Run::starting_state(const System& system, const Settings& settings, State state) {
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

std::unique_ptr<output::Recorder> Run::open_files(const System& system, const Settings& settings,
                                                  const Box& box) const {
    ranks_.any(false);  // no file moves while another rank may still be reading it
    if (!ranks_.is_root()) return nullptr;
    // Otherwise the next checkpoint would push out the good one and keep the damaged one.
    if (newest_checkpoint_is_damaged_) output::back_up(options_.files.prefix.checkpoint());
    return std::make_unique<output::Recorder>(system, settings, options_.files, box,
                                              resumed_ ? &*resumed_ : nullptr);
}

Outcome Run::simulate(const System& system, const Settings& settings, State state,
                      const MakeSimulation& make_simulation) {
    if (options_.files.h5md && output::h5md_interval(settings.output) == 0) {
        throw InputError("--h5md has no frames to write: set nstxout or nstxout-compressed");
    }
    if (is_complete(system, settings)) return Outcome::finished;

    const Box box = first_box().value_or(state.box);
    LoopStart start{.recorded_from = resumed_ ? resumed_->state.step : settings.first_step};
    state = starting_state(system, settings, std::move(state));
    start.step = state.step;
    start.seed = state.seed;
    if (resumed_) start.resumed = ranks_.is_root() ? state : State{};
    start.constrains = !resumed_ && (!settings.continuation || settings.generate_velocities);

    const std::unique_ptr<Simulation> simulation = make_simulation(std::move(state));
    const std::unique_ptr<output::Recorder> recorder = open_files(system, settings, box);
    const RunContext run{system, settings, options_, ranks_, recorder.get()};
    return (settings.minimises() ? run_minimiser : run_loop)(run, *simulation, std::move(start));
}

}  // namespace tessera::run
