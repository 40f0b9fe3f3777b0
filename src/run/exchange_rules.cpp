#include "run/exchange_rules.h"

#include <algorithm>
#include <span>
#include <string_view>

#include "output/digest.h"
#include "output/process.h"
#include "run/agreement.h"
#include "run/context.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::run {
namespace {

// Facts are named as in a checkpoint's fingerprint. These lists hold the beginnings of names.

/// The ladder itself, and what changes no distribution that matters.
constexpr std::string_view free_to_differ[] = {"ref-t",
                                               "ref-p",
                                               "ensemble-temperature",
                                               "tau-t",
                                               "tau-p",
                                               "init-lambda-state",
                                               "nst",
                                               "rlist",
                                               "the PME grid",
                                               "compressed-x",
                                               "pull-nst",
                                               "pull-print",
                                               "verlet-buffer",
                                               "energygrps",
                                               "the names of atoms",
                                               "calc-lambda-neighbors"};

/// What is no part of the potential energy, so that evaluating another's coordinates cannot make up
/// for a difference.
constexpr std::string_view always_alike[] = {"the number of atoms",
                                             "the constraints",
                                             "the virtual sites",
                                             "the pull constraints",
                                             "the last step",
                                             "the step to go on from",
                                             "the box",
                                             "integrator",
                                             "dt",
                                             "tinit",
                                             "init-step",
                                             "tcoupl",
                                             "tc-grps",
                                             "pcoupl",
                                             "compressibility",
                                             "comm-",
                                             "the frozen atoms",
                                             "pull-pbc-ref-prev-step-com",
                                             "the followed pull groups"};

bool is_among(std::span<const std::string_view> beginnings, const std::string& name) {
    return std::ranges::any_of(
        beginnings, [&](std::string_view beginning) { return name.starts_with(beginning); });
}

std::vector<double> perturbed_constraint_lengths(const System& system, const Settings& settings) {
    const double lambda = lambdas_at(settings.free_energy, 0)[LambdaPart::bonded];
    std::vector<double> lengths;
    for (const MoleculeType& type : system.molecule_types) {
        for (const Constraint& constraint : type.constraints) {
            const double in_b = constraint.length_in_state_b.value_or(constraint.length);
            if (in_b != constraint.length)
                lengths.push_back(mixed(constraint.length, in_b, lambda));
        }
    }
    return lengths;
}

Facts facts_for_exchange(const ExchangeCandidate& candidate) {
    const Settings& settings = *candidate.settings;
    const Facts print = output::fingerprint_of(*candidate.system, settings);
    Facts facts = print;
    facts["the last step"] = settings.steps < 0 ? "none" : std::to_string(last_step_of(settings));
    facts["the step to go on from"] = std::to_string(candidate.step);
    facts["the constraints at this lambda"] =
        output::digest_of(perturbed_constraint_lengths(*candidate.system, settings));
    if (const Box& box = candidate.box; settings.barostat.method == Barostat::none) {
        facts["the box"] = format("{:.4f} {:.4f} {:.4f} {:.4f} {:.4f} {:.4f}", box.a.x, box.b.y,
                                  box.c.z, box.b.x + 0.0, box.c.x + 0.0, box.c.y + 0.0);
    }
    for (const auto& [name, value] : print) {
        if (name.starts_with("pull-group") && settings.pull.follows_centres)
            facts["the followed pull groups, " + name] = value;
        if (!name.starts_with("pull-coord")) continue;
        const auto type = print.find(name.substr(0, name.find('-', sizeof "pull")) + "-type");
        if (type != print.end() && type->second == "constraint")
            facts["the pull constraints, " + name] = value;
    }
    return facts;
}

std::vector<Facts> gather_facts(const Replicas& replicas, const std::vector<Facts>& local) {
    std::vector<Facts> all;
    for (const std::string& packed :
         replicas.gather_texts([&](int replica) { return pack(local[replica]); }))
        all.push_back(unpack(packed));
    return all;
}

void require_alike(const ExchangeOptions& options, const Replicas& replicas, int replica,
                   Facts first, Facts other) {
    for (const auto& [name, value] : first) other.try_emplace(name, "none");
    std::string lines;
    bool is_in_potential = true;
    for (const auto& [name, value] : other) {
        const std::string& expected = first.try_emplace(name, "none").first->second;
        if (value == expected || is_among(free_to_differ, name)) continue;
        const bool is_firm = is_among(always_alike, name);
        if (options.of_hamiltonians && !is_firm) continue;
        is_in_potential &= !is_firm;
        lines += output::is_digest(value) && output::is_digest(expected)
                     ? format("\n  {}: not the same", name)
                     : format("\n  {}: '{}' and '{}'", name, expected, value);
    }
    if (lines.empty()) return;
    if (is_in_potential)
        lines += "\nWith -hrex (--hrex for tessera run) their potentials may differ.";
    if (lines.find("the box:") != std::string::npos)
        lines += "\nStart all replicas from one box, or give them a barostat.";
    throw InputError(format("{} and {} cannot be exchanged, as they differ in{}", replicas.name(0),
                            replicas.name(replica), lines));
}

double temperature_of(const Settings& settings) {
    if (settings.minimises()) throw InputError("a minimisation cannot be exchanged");
    if (settings.free_energy.lambda_per_step != 0)
        throw InputError("exchange needs a lambda that stands still, but delta-lambda is not zero");
    if (settings.driving.is_on())
        throw InputError("exchange needs equilibrium, but the deck accelerates atoms or deforms");
    const bool is_coupled = settings.thermostat.method != Thermostat::none ||
                            settings.integrator == Integrator::langevin;
    std::optional<double> temperature;
    for (const HeatBath& bath : settings.thermostat.baths) {
        if (!is_coupled || bath.coupling_time < 0) continue;
        if (bath.annealing != Annealing::none)
            throw InputError("exchange needs a constant temperature, but the deck has annealing");
        if (temperature && bath.temperature != temperature) {
            throw InputError(
                format("exchange needs one temperature in a deck, but ref-t has {:g} "
                       "and {:g}",
                       *temperature, bath.temperature));
        }
        temperature = bath.temperature;
    }
    if (temperature.value_or(0) <= 0)
        throw InputError("exchange needs a temperature: set tcoupl, or integrator = sd, and ref-t");
    return *temperature;
}

/// The pressure along the edges that can change, if it is the same along all of them.
std::optional<double> hydrostatic_pressure(const BarostatSettings& barostat) {
    if (barostat.method == Barostat::none) return 0;
    std::optional<double> pressure;
    for (int row = 0; row < 3; ++row) {
        for (int column = 0; column < 3; ++column) {
            if (barostat.compressibility[row][column] == 0) continue;
            const double value = barostat.pressure[row][column];
            if (value != (row == column ? pressure.value_or(value) : 0)) return {};
            if (row == column) pressure = value;
        }
    }
    return pressure.value_or(0);
}

bool differ_in(const std::vector<Facts>& facts, const std::string& name) {
    return facts.front().contains(name) && std::ranges::any_of(facts, [&](const Facts& of) {
               return of.at(name) != facts.front().at(name);
           });
}

/// A shell sorts t1 to t10 by their names. A ladder in both temperature and lambda may wind.
void warn_if_unordered(const Ladder& ladder) {
    const auto is_in_order = [&](auto member) {
        return std::ranges::is_sorted(ladder.rungs, std::less{}, member) ||
               std::ranges::is_sorted(ladder.rungs, std::greater{}, member);
    };
    if (ladder.varies(&Rung::temperature) && ladder.varies(&Rung::lambda_state)) return;
    if (is_in_order(&Rung::temperature) && is_in_order(&Rung::lambda_state)) return;
    output::tell(format(
        "tessera: warning: the replicas are not in the order of {}. Only neighbours on the command "
        "line swap, so few swaps will be taken.",
        ladder.varies(&Rung::temperature) ? "ref-t" : "init-lambda-state"));
}

/// Between equal temperatures and pressures, the work of a barostat cancels whatever its form.
void require_known_weights(const Ladder& ladder, const Settings& settings,
                           const std::vector<Facts>& facts) {
    if (ladder.varies(&Rung::temperature) && settings.thermostat.method == Thermostat::berendsen) {
        throw InputError(
            "tcoupl = Berendsen narrows the distribution of the energy, which exchange in "
            "temperature relies on: use v-rescale");
    }
    const bool weights_differ = differ_in(facts, "ref-p") || ladder.varies(&Rung::temperature);
    if (!ladder.has_barostat || !weights_differ) return;
    if (!hydrostatic_pressure(settings.barostat) ||
        settings.barostat.coupling == BoxCoupling::surface_tension) {
        throw InputError(
            "exchange in temperature or pressure needs the same ref-p in every direction, and no "
            "surface tension");
    }
}

}  // namespace

Ladder check_exchange(const ExchangeOptions& options, Replicas& replicas,
                      const std::vector<ExchangeCandidate>& candidates) {
    if (replicas.count() < 2)
        throw InputError("exchange needs two replicas or more: name several decks");
    std::vector<Rung> rungs(replicas.count());
    std::vector<Facts> facts(replicas.count());
    replicas.for_each([&](int replica) {
        const Settings& settings = *candidates[replica].settings;
        rungs[replica] = {
            temperature_of(settings), hydrostatic_pressure(settings.barostat).value_or(0),
            settings.free_energy.is_on ? settings.free_energy.state.value_or(-1) : -1};
        facts[replica] = facts_for_exchange(candidates[replica]);
    });
    facts = gather_facts(replicas, facts);
    for (int replica = 1; replica < replicas.count(); ++replica)
        require_alike(options, replicas, replica, facts.front(), facts[replica]);

    // A reference that follows from each replica's first positions makes their Hamiltonians differ.
    const Settings& own = *candidates[replicas.local().front()].settings;
    const bool pulls_from_start =
        std::ranges::any_of(own.pull.coordinates, &PullCoordinate::adds_start);
    Ladder ladder = {replicas.gather<Rung>([&](int replica) { return rungs[replica]; }),
                     own.barostat.method != Barostat::none,
                     options.of_hamiltonians || pulls_from_start};
    if (!ladder.evaluates_others && !ladder.varies(&Rung::temperature) &&
        !ladder.varies(&Rung::pressure) && !ladder.varies(&Rung::lambda_state)) {
        throw InputError(
            "there is nothing to exchange: all replicas have the same ref-t, ref-p and "
            "init-lambda-state");
    }
    // The errors of different grids would not cancel between two replicas' energies.
    ladder.evaluates_others |= differ_in(facts, "the PME grid");
    if (options.random_pairs < 2 && replicas.world().is_root()) warn_if_unordered(ladder);
    replicas.for_each(
        [&](int replica) { require_known_weights(ladder, *candidates[replica].settings, facts); });
    return ladder;
}

}  // namespace tessera::run
