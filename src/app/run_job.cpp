#include "app/run_job.h"

#include <algorithm>
#include <limits>

#include "app/signals.h"
#include "mpi/session.h"
#include "output/process.h"
#include "run/make_simulation.h"
#include "run/run.h"

namespace tessera::app {

ExitStatus carry_out(RunJob job) {
    const mpi::Communicator& world = mpi::Session::world();
    job.simulation.deterministic = job.run.deterministic;
    job.run.files.command_line = output::command_line();
    exit_on_stop_signals();
    job.run.stop_signal = listen_for_stop_signals;

    run::Origin origin(job.run, world);
    job.deck.sources.box = origin.first_box();
    job.deck.sources.state_from_elsewhere = origin.first_box().has_value();
    deck::Deck deck = job.deck.load(Warnings::stop, world.is_root());
    Settings& settings = deck.settings;
    settings.steps = job.steps.value_or(settings.steps);
    if (job.counts_from_checkpoint && job.steps >= 0) {
        const std::int64_t room = std::numeric_limits<std::int64_t>::max() - settings.steps;
        settings.steps += std::min(room, origin.first_step(settings) - settings.first_step);
    }
    origin.keep_open_intervals(settings);
    if (job.times_second_half) origin.time_second_half(settings);

    run::Run run(std::move(origin), deck.system, settings, std::move(deck.state), [&](State state) {
        return run::make_simulation(deck.system, settings, std::move(state), job.simulation, world);
    });
    return run.advance_to_end() == run::Outcome::failed ? ExitStatus::failed : ExitStatus::done;
}

}  // namespace tessera::app
