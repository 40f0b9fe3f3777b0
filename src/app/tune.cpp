#include <cmath>
#include <cstdio>

#include "app/deck_options.h"
#include "app/device_options.h"
#include "mpi/session.h"
#include "output/process.h"
#include "support/errors.h"
#include "support/format.h"
#include "support/stopwatch.h"
#include "tuning/benchmark.h"
#include "tuning/store.h"
#include "tuning/tuner.h"

namespace tessera::app {
namespace {

using tuning::Result;
using tuning::Tuning;

constexpr int largest_whole_space = 2000;

/// The finalists are timed so often, if one round takes less than this share of the time allowed.
constexpr int final_rounds = 3;
constexpr double quick_round = 0.1;

void print(const std::string& label, const std::string& text) {
    std::fputs(format("{:<12} {}\n", label, text).c_str(), stdout);
    std::fflush(stdout);
}

std::string describe(const Result& result) {
    return format("{:.2f} us a step with {}", 1e6 * result.seconds,
                  tuning::to_string(result.tuning));
}

class Tune : public Command {
public:
    void declare(Usage& usage) override {
        usage.may_run_apart = true;
        deck_.declare(usage);
        usage.add({"--seconds", &seconds_, "Time after which the search stops (75)", "SECONDS"});
        usage.add({.names = "--vary",
                   .target = &families_,
                   .help = "Search only these parameters",
                   .value_name = "NAME[,NAME...]",
                   .choices = tuning::all_families(),
                   .comma_separated = true});
        usage.add({"--exhaustive", &exhaustive_,
                   "Then time the whole space, and say how near the search came"});
        device_.declare(usage);
        usage.examples = {"tessera tune inputs/peptide",
                          "tessera tune inputs/peptide --vary pairs,intervals --exhaustive"};
    }

    ExitStatus run() override {
        const Stopwatch watch;
        if (!(seconds_ > 0)) throw InputError("--seconds must be more than 0");
        if (mpi::Session::world().size() > 1)
            throw InputError("tune runs on one rank: start it without mpirun");
        const deck::Deck deck = deck_.load(Warnings::stop);
        if (deck.settings.minimises())
            throw InputError("tune times dynamics, and this deck minimises");
        const auto device = gpu::open_device(device_.get());
        if (!device) throw InputError("the reference backend has nothing to tune");
        const tuning::Space space(device->info(), deck.settings, families_);
        const int points = checked_size(space);
        print("Device", format("{} ({})", device->info().name, device->info().backend));

        const tuning::Benchmark track(*device, deck.system, deck.settings, deck.state);
        tuning::Tuner tuner(
            space, [&](const Tuning& tuning) { return track.time(tuning); }, output::tell);
        std::vector<Tuning> finalists = tuner.search(
            {tuning::usual_budget(space.shape()), [&] { return watch.seconds() / seconds_; }});
        print("Timed",
              format("{} of {} candidates; {} rejected", tuner.timed(), points, tuner.rejected()));

        finalists.insert(finalists.begin(), Tuning{});
        const double round_seconds = watch.seconds() / tuner.timed() * size_of(finalists);
        const std::vector<Result> results =
            tuner.race(finalists, round_seconds < quick_round * seconds_ ? final_rounds : 1);
        Result best = tuning::fastest(results);
        if (!std::isfinite(results.front().seconds))
            throw std::runtime_error("this deck does not run with the defaults");
        print("Untuned", format("{}, {:.1f}% slower", describe(results.front()),
                                100 * (results.front().seconds / best.seconds - 1)));
        print("Tuned", describe(best));
        if (exhaustive_) best = judge_search(tuner, best.tuning);

        const std::string key = tuning::key_of(device->info(), deck.system, deck.settings);
        print("Stored", format("{}, after {:.0f} s",
                               tuning::Store().save(key, best.tuning).string(), watch.seconds()));
        return ExitStatus::done;
    }

private:
    int checked_size(const tuning::Space& space) const {
        if (space.axes().empty())
            throw InputError("none of the parameters to vary affects this deck on this device");
        const int points = tuning::count_points(space.shape());
        if (exhaustive_ && points > largest_whole_space) {
            throw InputError(
                format("--exhaustive times at most {} candidates and there are {}: narrow them "
                       "with --vary",
                       largest_whole_space, points));
        }
        return points;
    }

    /// Returns the best of the whole space.
    static Result judge_search(tuning::Tuner& tuner, const Tuning& found) {
        std::vector<Tuning> finalists = tuner.search_everything();
        std::erase(finalists, found);
        finalists.push_back(found);
        const std::vector<Result> results = tuner.race(finalists, final_rounds);
        const Result best = tuning::fastest(results);
        print("Best of all", describe(best));
        print("Search", format("came within {:.2f}% of it",
                               100 * (results.back().seconds / best.seconds - 1)));
        return best;
    }

    DeckOptions deck_;
    DeviceOptions device_;
    double seconds_ = 75;
    std::vector<std::string> families_;
    bool exhaustive_ = false;
};

const Registration<Tune> registration("tune",
                                      "Find and store the fastest parameters for this device");

}  // namespace
}  // namespace tessera::app
