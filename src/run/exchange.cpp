#include "run/exchange.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "model/units.h"
#include "run/common_start.h"
#include "support/format.h"

namespace tessera::run {
namespace {

/// The standard fixes the engine's numbers, but not those of its distributions.
class Dice {
public:
    Dice(std::uint64_t seed, std::int64_t step) {
        const auto count = static_cast<std::uint64_t>(step);
        std::seed_seq words = {seed, seed >> 32, count, count >> 32};
        engine_.seed(words);
    }

    double uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }
    int below(int bound) { return static_cast<int>(uniform() * bound); }

private:
    std::mt19937_64 engine_;
};

/// Atoms that overlap under the other Hamiltonian may leave the cost undefined.
double probability_of(const output::ExchangeCost& cost) {
    const double sum = cost.energy + cost.work.value_or(0);
    return std::isfinite(sum) ? std::min(1.0, std::exp(-sum)) : 0;
}

std::vector<int> in_place(int replicas) {
    std::vector<int> sources(replicas);
    std::iota(sources.begin(), sources.end(), 0);
    return sources;
}

}  // namespace

Exchange::Exchange(ExchangeOptions options, Ladder ladder, const Replicas& replicas,
                   const std::vector<ExchangeCandidate>& candidates,
                   const std::vector<double>& record)
    : options_(options),
      ladder_(std::move(ladder)),
      replicas_(replicas),
      settings_(*candidates[replicas.local().front()].settings),
      atoms_(candidates[replicas.local().front()].system->atom_count()),
      history_(replicas.count()),
      scales_(replicas.count()),
      states_(replicas.count()),
      configurations_(replicas.count()),
      readings_(replicas.count()) {
    for (const int replica : replicas.local()) {
        scales_[replica].emplace(*candidates[replica].system, *candidates[replica].settings,
                                 ladder_.rungs[replica].temperature);
    }
    const std::vector<double> of_first =
        replicas.gather_rows<double>([&](int) { return record; }).front();
    if (of_first.empty()) return;
    if (!options_.seed) options_.seed = static_cast<std::uint64_t>(of_first.front());
    history_.restore(std::span(of_first).subspan(1));
}

void Exchange::begin(Runs& runs) {
    constexpr std::uint64_t exact_in_double = 1ULL << 53;
    const auto seeds =
        replicas_.gather<std::uint64_t>([&](int replica) { return runs[replica].seed(); });
    options_.seed = options_.seed.value_or(seeds.front()) % exact_in_double;
    for (const int replica : replicas_.local()) runs[replica].annex().log_entries += heading();
    annotate(runs);
}

std::string Exchange::heading() const {
    std::string subjects, rows;
    const auto add = [&](const char* subject, auto member) {
        if (!ladder_.varies(member)) return;
        subjects += format("{}{}", subjects.empty() ? "" : " and ", subject);
        for (const Rung& rung : ladder_.rungs) rows += format(" {:5g}", 1.0 * (rung.*member));
        rows += '\n';
    };
    add("temperature", &Rung::temperature);
    add("pressure", &Rung::pressure);
    add("lambda", &Rung::lambda_state);
    if (ladder_.evaluates_others) subjects += subjects.empty() ? "Hamiltonian" : " and Hamiltonian";
    return format(
        "Repl  There are {} replicas:\n\nReplica exchange in {}\n{}\nReplica exchange interval: "
        "{}\n\nReplica random seed: {}\n\n",
        replicas_.count(), subjects, rows, options_.interval, options_.seed.value());
}

void Exchange::annotate(Runs& runs) const {
    std::vector<double> record = history_.numbers();
    record.insert(record.begin(), static_cast<double>(options_.seed.value()));
    for (const int replica : replicas_.local()) {
        Annex& annex = runs[replica].annex();
        annex.records[exchange_record] = record;
        annex.records[roll_record].assign(replicas_.count(), 1);
        annex.log_ending = [this] { return history_.statistics_lines(); };
    }
}

/// As in GROMACS, the pairs 0-1, 2-3 and so on take the odd attempts. Others are their own
/// partners.
std::vector<int> Exchange::partners_at(std::int64_t step) const {
    std::vector<int> partners = in_place(replicas_.count());
    const int first = step / options_.interval % 2 == 0 ? 1 : 0;
    for (int lower = first; lower + 1 < replicas_.count(); lower += 2)
        std::swap(partners[lower], partners[lower + 1]);
    return partners;
}

void Exchange::attempt(Runs& runs, std::int64_t step) {
    const int count = replicas_.count();
    const std::vector<int> partners = partners_at(step);
    measure(runs, partners);
    if (runs.any_has_failed()) return;
    if (ladder_.evaluates_others && tries_neighbours() && !evaluate(runs, partners)) return;
    if (ladder_.evaluates_others && !tries_neighbours()) {
        std::vector<int> sources = in_place(count);
        for (int shift = 1; shift < count; ++shift) {
            for (int& source : sources) source = (source + 1) % count;
            if (!evaluate(runs, sources)) return;
        }
    }
    share_energies();
    const output::ExchangeRound round = decide(step);
    history_.add(round);
    for (const int replica : replicas_.local())
        runs[replica].annex().log_entries += output::exchange_lines(round, replica);
    move_configurations(runs, round.sources);
    annotate(runs);
}

void Exchange::keep_state(int replica, Run& run) {
    states_[replica] = run.state();
    configurations_[replica] = scales_[replica]->take_configuration(*states_[replica]);
}

void Exchange::measure(Runs& runs, const std::vector<int>& partners) {
    const int count = replicas_.count();
    const bool in_lambda = ladder_.varies(&Rung::lambda_state) && !ladder_.evaluates_others;
    runs.attempt([&](int replica, Run& run) {
        states_[replica].reset();
        std::vector<double>& readings = readings_[replica];
        readings.assign(count + 1, 0);
        if (tries_neighbours() && partners[replica] == replica) return;

        const Potential potential = run.potential();
        for (int other = 0; other < count; ++other) {
            readings[other] = potential.energies.potential();
            if (in_lambda && other != replica)
                readings[other] +=
                    potential.by_lambda.foreign.at(ladder_.rungs[other].lambda_state);
        }
        if (ladder_.has_barostat) readings.back() = run.box().volume();
        if (ladder_.evaluates_others) keep_state(replica, run);
    });
}

/// Each replica computes its potential at its source's coordinates. False if a run has failed.
bool Exchange::evaluate(Runs& runs, const std::vector<int>& sources) {
    const auto fetched = fetch(replicas_, sources, configurations_, atoms_, received_);
    runs.attempt([&](int replica, Run& run) {
        if (fetched[replica] == nullptr) return;
        run.set_state(scales_[replica]->with(states_[replica].value(), *fetched[replica]));
        readings_[replica][sources[replica]] = run.potential().energies.potential();
    });
    return !runs.any_has_failed();
}

/// A replica's readings are an energy for each replica, and then its volume. They are those of its
/// Hamiltonian if it has evaluated the others, and otherwise those of its configuration.
void Exchange::share_energies() {
    const int count = replicas_.count();
    const auto rows =
        replicas_.gather_rows<double>([&](int replica) { return readings_[replica]; });
    volumes_.clear();
    energies_.assign(count, std::vector<double>(count));
    for (int replica = 0; replica < count; ++replica) {
        volumes_.push_back(rows[replica].back());
        for (int other = 0; other < count; ++other) {
            energies_[replica][other] =
                ladder_.evaluates_others ? rows[replica][other] : rows[other][replica];
        }
    }
}

/// Of swapping the configurations that two replicas hold by now.
output::ExchangeCost Exchange::cost_of(int first, int second,
                                       const std::vector<int>& sources) const {
    double energy = 0, work = 0;
    for (const auto& [replica, other] : {std::pair(first, second), std::pair(second, first)}) {
        const Rung& rung = ladder_.rungs[replica];
        const double beta = 1 / (units::boltzmann * rung.temperature);
        const int held = sources[replica], offered = sources[other];
        energy += beta * (energies_[replica][offered] - energies_[replica][held]);
        work += beta * rung.pressure * (volumes_[offered] - volumes_[held]);
    }
    if (!ladder_.has_barostat) return {energy};
    return {energy, work / units::bar_per_energy_density};
}

output::ExchangeRound Exchange::decide(std::int64_t step) const {
    const int count = replicas_.count();
    output::ExchangeRound round = {step, settings_.time_at(step), in_place(count)};
    Dice dice(options_.seed.value(), step);
    const auto try_pair = [&](int first, int second) {
        const output::ExchangeCost cost = cost_of(first, second, round.sources);
        const double probability = probability_of(cost);
        if (dice.uniform() < probability) std::swap(round.sources[first], round.sources[second]);
        return output::NeighbourTrial{probability, cost};
    };
    if (tries_neighbours()) {
        const std::vector<int> partners = partners_at(step);
        round.trials.resize(count - 1);
        for (int lower = 0; lower + 1 < count; ++lower) {
            if (partners[lower] == lower + 1) round.trials[lower] = try_pair(lower, lower + 1);
        }
        return round;
    }
    for (int pair = 0; pair < options_.random_pairs; ++pair) {
        const int first = dice.below(count);
        try_pair(first, (first + 1 + dice.below(count - 1)) % count);
    }
    return round;
}

void Exchange::move_configurations(Runs& runs, const std::vector<int>& sources) {
    const bool any_moves = sources != in_place(replicas_.count());
    if (!ladder_.evaluates_others) {
        if (!any_moves) return;
        runs.attempt([&](int replica, Run& run) {
            if (sources[replica] != replica) keep_state(replica, run);
        });
        if (runs.any_has_failed()) return;
    }
    const auto fetched = fetch(replicas_, sources, configurations_, atoms_, received_);
    runs.attempt([&](int replica, Run& run) {
        if (!states_[replica]) return;
        const ThermalScale& scale = *scales_[replica];
        if (fetched[replica] == nullptr)
            return run.set_state(scale.with(*states_[replica], configurations_[replica]));

        // The conserved energy counts what the new atoms bring as the bath's.
        double gain = energies_[replica][sources[replica]] - energies_[replica][replica] +
                      scale.kinetic_energy(*fetched[replica]) -
                      scale.kinetic_energy(configurations_[replica]);
        replicas_.ranks().broadcast(std::as_writable_bytes(std::span(&gain, 1)));
        State state = scale.with(*states_[replica], *fetched[replica]);
        state.coupling.bath_energy -= gain;
        run.set_state(std::move(state));
    });
}

}  // namespace tessera::run
