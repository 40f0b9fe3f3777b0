#include "run/origin.h"

#include <cstdio>
#include <random>

#include "model/driving.h"
#include "model/pull_code.h"
#include "model/thermodynamics.h"
#include "mpi/every_rank.h"
#include "output/cpt_outputs.h"
#include "output/process.h"
#include "run/agreement.h"
#include "run/continuation.h"
#include "run/handover.h"
#include "support/format.h"

namespace tessera::run {
namespace {

namespace fs = std::filesystem;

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

/// Does what only the root may do. If that is refused, every rank throws.
void on_root(const mpi::Communicator& ranks, const std::function<void()>& action) {
    std::string refusal;
    try {
        if (ranks.is_root()) action();
    } catch (const InputError& error) {
        refusal = error.what();
    }
    const std::string told = mpi::texts_of_every_rank(ranks, refusal).front();
    if (!told.empty()) throw InputError(told);
}

}  // namespace

Origin::Origin(RunOptions options, const mpi::Communicator& ranks)
    : options_(std::move(options)), unnumbered_(options_.files.prefix), ranks_(ranks) {
    on_root(ranks_, [&] { lock_ = std::make_unique<output::PrefixLock>(options_.files.prefix); });
    if (options_.resume) {
        const output::Prefix names = checkpoint_names();
        on_every_rank(ranks_, [&] { find_checkpoint(names); });
        require_same_file(ranks_, names.checkpoint(), resumed_);
        if (!resumed_ && options_.appends.value_or(false)) {
            throw InputError(format("-append needs a run to append to, and there is no {}",
                                    names.checkpoint().string()));
        }
        if (!resumed_) note("There is no checkpoint yet, so the run starts from the beginning.");
    }
    number_part();
    if (!resumed_) read_earlier_state();
}

output::Prefix Origin::checkpoint_names() const {
    output::Prefix names = options_.files.prefix;
    if (!options_.resume_from.empty()) names.rename_checkpoint(options_.resume_from);
    return names;
}

void Origin::read_earlier_state() {
    on_every_rank(ranks_, [&] {
        if (!options_.earlier_state.empty()) earlier_ = read_earlier_run(options_.earlier_state);
    });
    require_same_file(ranks_, options_.earlier_state, earlier_);
}

void Origin::note(const std::string& text) {
    const bool is_routine = !options_.name.empty() && !text.starts_with("tessera:");
    if (ranks_.is_root() && !is_routine) output::tell(text);
    options_.files.notes.push_back(text);
}

void Origin::keep_to(const mpi::Communicator& ranks, const std::string& why) {
    ranks_ = ranks;
    note(why);
}

void Origin::number_part() {
    output::RecorderOptions& files = options_.files;
    if (!files.mdrun) return;
    files.mdrun->part = cpt_ ? cpt_->part + 1 : 1;
    if (!options_.appends.value_or(true)) files.prefix = unnumbered_.of_part(files.mdrun->part);
}

void Origin::read_checkpoint(const fs::path& path) {
    if (options_.files.mdrun) {
        output::Cpt read = output::read_cpt(path);
        resumed_ = std::move(read.checkpoint);
        cpt_ = std::move(read.run);
    } else {
        resumed_ = output::read_checkpoint(path);
    }
    records_ = resumed_->state.forces;
    std::erase_if(resumed_->state.forces,
                  [](const auto& entry) { return entry.first.starts_with("ensemble"); });
}

std::vector<double> Origin::record(const std::string& name) const {
    return resumed_ && records_.contains(name) ? records_.at(name) : std::vector<double>{};
}

void Origin::go_back_to(std::optional<std::int64_t> step) {
    const output::Prefix names = checkpoint_names();
    const fs::path previous = names.previous_checkpoint();
    if (fs::exists(previous) != step.has_value()) return;
    const std::int64_t ahead = resumed_.value().state.step;
    if (step) {
        const output::Checkpoint before = options_.files.mdrun
                                              ? output::read_cpt(previous).checkpoint
                                              : output::read_checkpoint(previous);
        if (before.state.step != *step) return;
        read_checkpoint(previous);
    } else {
        resumed_.reset();
        cpt_.reset();
        read_earlier_state();
    }
    passed_over_ = names.checkpoint();
    number_part();
    note(format(
        "tessera: note: {} leaves aside its checkpoint of step {}, which another replica lacks",
        options_.name, ahead));
}

void Origin::find_checkpoint(const output::Prefix& names) {
    const fs::path newest = names.checkpoint();
    const fs::path previous = names.previous_checkpoint();
    try {
        if (fs::exists(newest)) read_checkpoint(newest);
    } catch (const output::DamagedCheckpoint& damage) {
        if (!fs::exists(previous)) {
            throw InputError(format("{}, and there is no earlier checkpoint", damage.what()));
        }
        note(format("tessera: warning: {}; going back to {}", damage.what(), previous.string()));
        passed_over_ = newest;
    }
    // A kill between the two renames of a new checkpoint also leaves only this one.
    if (!resumed_ && fs::exists(previous)) read_checkpoint(previous);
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

void Origin::time_second_half(const Settings& settings) {
    if (settings.steps >= 0)
        options_.untimed_steps = (last_step_of(settings) - first_step(settings)) / 2;
    if (options_.max_hours) options_.untimed_hours = *options_.max_hours / 2;
}

void Origin::take_over(const System& system, const Settings& settings) {
    const bool appends = options_.appends.value_or(true);
    if (!cpt_ || (cpt_->is_own && appends)) return;
    for (const std::string& line :
         fit_to_deck(system, settings, options_.resume_from, *cpt_, *resumed_))
        note(line);
    if (!cpt_->is_own) resumed_->state.seed = settings.seed ? *settings.seed : draw_seed("ld-seed");
    if (!appends) return;
    on_root(ranks_, [&] {
        const auto causes = output::adopt_outputs(*cpt_, options_.files.prefix, *resumed_);
        if (!causes.empty())
            output::refuse_to_resume("GROMACS's files cannot be appended to", causes,
                                     options_.files);
    });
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
            std::printf("%s is complete already; %s extends it.\n", prefix.text().c_str(),
                        options_.files.mdrun ? "-nsteps or gmx convert-tpr" : "a larger --steps");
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
        ForceStates for_files = resumed_->state.forces;
        state = std::move(replays ? *resumed_->anchor : resumed_->state);
        resumed_->state = {.forces = std::move(for_files)};
        resumed_->anchor.reset();
        return state;
    }
    if (earlier_) {
        note(begin_stage(system, settings, options_.earlier_state, std::move(*earlier_), state));
    }
    begin_pulling(system, settings, state);
    state.seed = settings.seed ? *settings.seed : draw_seed("ld-seed");
    if (const auto& generation = settings.generate_velocities;
        generation && !settings.minimises()) {
        const std::uint64_t seed = generation->seed ? *generation->seed : draw_seed("gen-seed");
        generate_velocities(system, generation->temperature, seed, state);
    }
    if (settings.driving.starts_flow) add_flow(system, settings, state);
    return state;
}

std::unique_ptr<output::Recorder> Origin::open_files(const System& system, const Settings& settings,
                                                     const std::vector<std::string>& energy_terms,
                                                     const Box& box, const State& input) const {
    ranks_.barrier();  // no file moves while another rank may still be reading it
    std::unique_ptr<output::Recorder> recorder;
    on_root(ranks_, [&] {
        // Otherwise the next checkpoint would push out the good one and keep the other.
        if (!passed_over_.empty()) output::back_up(passed_over_);
        recorder = std::make_unique<output::Recorder>(system, settings, energy_terms,
                                                      options_.files, box, input, resumed());
    });
    return recorder;
}

}  // namespace tessera::run
