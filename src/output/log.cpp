#include "output/log.h"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <set>
#include <utility>

#include "model/thermodynamics.h"
#include "output/digest.h"
#include "output/fingerprint.h"
#include "output/process.h"
#include "output/settings_list.h"
#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera::output {
namespace {

/// A value of several lines stays in its column.
template <class Value>
std::string row(std::string name, const Value& value) {
    const std::string lines = format("{}", value);
    std::string text;
    std::size_t start = 0;
    do {
        const std::size_t end = std::min(lines.find('\n', start), lines.size());
        text += format("  {:<33} {}\n", std::exchange(name, ""), lines.substr(start, end - start));
        start = end + 1;
    } while (start < lines.size());
    return text;
}

/// Sums over the molecules.
struct Census {
    double charge = 0, mass = 0;
    std::int64_t constraints = 0, settles = 0, sites = 0, restrained_atoms = 0;
};

Census census_of(const System& system) {
    Census census;
    for (const MoleculeBlock& block : system.blocks) {
        const MoleculeType& type = system.molecule_types[block.type];
        for (const Atom& atom : type.atoms) {
            census.charge += block.count * atom.charge;
            census.mass += block.count * atom.mass;
        }
        std::set<int> restrained;
        for (const Term& term : type.terms) {
            if (term.kind == TermKind::position_restraint ||
                term.kind == TermKind::flat_bottomed_restraint)
                restrained.insert(term.atoms[0]);
        }
        census.constraints += block.count * std::ssize(type.constraints);
        census.settles += block.count * std::ssize(type.settles);
        census.sites += block.count * std::ssize(type.sites);
        census.restrained_atoms += block.count * std::ssize(restrained);
    }
    return census;
}

std::string system_section(const System& system) {
    std::string text = "Deck\n" + row("title", system.title);
    for (const auto& [name, value] : fingerprint_of(system)) {
        if (!is_digest(value)) text += row(name, value);
    }
    const Census census = census_of(system);
    text += row("total charge", format("{:.4f} e", std::round(1e4 * census.charge) / 1e4 + 0.0)) +
            row("total mass", format("{:.3f} u", census.mass)) +
            row("constrained distances", census.constraints) +
            row("rigid waters (SETTLE)", census.settles) + row("virtual sites", census.sites) +
            row("atoms with position restraints", census.restrained_atoms);
    for (const auto& [name, value] : system.options_applied) text += row(name, value);
    return text + '\n';
}

std::string bath_text(const HeatBath& bath) {
    if (bath.coupling_time < 0) return "not coupled";
    std::string text = format("tau-t {:g} ps, ", bath.coupling_time);
    if (bath.annealing == Annealing::none) return text + format("ref-t {:g} K", bath.temperature);
    text += bath.annealing == Annealing::periodic ? "annealed periodically" : "annealed once";
    for (int point = 0; point < size_of(bath.annealing_times); ++point) {
        text += format("{} {:g} K at {:g} ps", point == 0 ? ":" : ",",
                       bath.annealing_temperatures[point], bath.annealing_times[point]);
    }
    return text;
}

/// A line for each group, which ends with remark(its index).
template <class Remark>
std::string group_rows(const char* option, const AtomGroups& groups, int atoms, Remark remark) {
    std::vector<int> sizes(groups.count());
    for (int atom = 0; atom < atoms; ++atom) ++sizes[groups[atom]];
    std::string lines;
    for (int group = 0; group < groups.count(); ++group) {
        const bool is_everything =
            groups.names.empty() || (groups.count() == 1 && groups.names[0] == "rest");
        lines += format("{}: {} atoms{}\n", is_everything ? "System" : groups.names[group],
                        sizes[group], remark(group));
    }
    return row(option, lines);
}

std::string groups_section(const System& system, const Settings& settings) {
    const int atoms = system.atom_count();
    const std::vector<double> degrees = degrees_of_freedom(system, settings);
    const std::vector<HeatBath>& baths = settings.thermostat.baths;
    const auto thermal = [&](int group) {
        return format(", {:.2f} degrees of freedom, {}", degrees[group],
                      bath_text(group < size_of(baths) ? baths[group] : HeatBath{}));
    };
    const auto motion = [&](int group) {
        return removes_motion(system, settings, group) ? ", motion removed" : ", motion kept";
    };
    const int compressed =
        system.compressed_atoms.empty() ? atoms : size_of(system.compressed_atoms);
    return "Groups\n" + group_rows("tc-grps", system.thermostat_groups, atoms, thermal) +
           group_rows("comm-grps", system.motion_groups, atoms, motion) +
           group_rows("energygrps", system.energy_groups, atoms, [](int) { return ""; }) +
           row("compressed-x-grps", format("{} atoms", compressed)) + '\n';
}

std::string settings_section(const Settings& settings) {
    std::string text = "Settings\n";
    for (const ListedSetting& setting : list_settings(settings)) {
        const bool is_chosen = settings.pair_list.drift_tolerance >= 0 &&
                               (setting.name == "rlist" || setting.name == "nstlist");
        if (!is_digest(setting.value))
            text += row(setting.name, is_chosen ? "chosen by the engine" : setting.value);
    }
    return text + '\n';
}

}  // namespace

std::string log_heading(const std::string& command_line) {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    char date[64];
    std::strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S %Z", localtime_r(&now, &local));
    return format("Tessera {}, {}\n{}\n\n", version(), date, command_line);
}

std::string log_deck(const System& system, const Settings& settings) {
    return system_section(system) + groups_section(system, settings) + settings_section(settings);
}

std::string log_device(const Report& report) {
    const Description& description = report.description;
    std::string text = "Device and chosen parameters\n" + row("backend", description.backend) +
                       row("device", description.device) + row("ranks", report.ranks) +
                       row("deterministic", report.deterministic ? "yes" : "no") +
                       row("ld-seed", report.seed);
    for (const auto& [name, value] : description.choices) text += row(name, value);
    return text + '\n';
}

std::string log_energies(std::int64_t step, double time, std::span<const Quantity> quantities,
                         std::span<const double> values) {
    constexpr int columns = 5;
    std::string text = format("{:>15}{:>15}\n{:>15} {:>14.5f}\n\n   Energies (kJ/mol)\n", "Step",
                              "Time", step, time);
    std::string names, numbers;
    int filled = 0;
    const auto end_row = [&] {
        if (!names.empty())
            text += std::exchange(names, {}) + '\n' + std::exchange(numbers, {}) + '\n';
    };
    for (int index = 0; index < size_of(quantities); ++index) {
        const Quantity& quantity = quantities[index];
        if (quantity.is_detail) continue;
        const bool says_unit =
            !quantity.unit.empty() && quantity.unit != "kJ/mol" && quantity.name != "Temperature";
        const std::string with_unit = format("{} ({})", quantity.name, quantity.unit);
        names += format(" {:>14}", says_unit ? with_unit : quantity.name);
        numbers += format("{:>15.5e}", values[index]);
        if (++filled % columns == 0) end_row();
    }
    end_row();
    return text + '\n';
}

std::string log_statistics(const Summary& summary) {
    if (summary.statistics.empty()) return {};
    std::string text =
        format("Statistics over {} samples\n  {:<28}{:>14}{:>14}{:>14}{:>14}\n",
               summary.statistics.front().second.count, "", "mean", "std", "min", "max");
    for (const auto& [name, moments] : summary.statistics) {
        text += format("  {:<28}{:>14.6g}{:>14.6g}{:>14.6g}{:>14.6g}\n", name, moments.mean,
                       moments.standard_deviation(), moments.min, moments.max);
    }
    if (summary.drift) {
        text += format("\n  Drift of the conserved energy: {:.3e} kJ/mol/ps per atom\n",
                       *summary.drift);
    }
    return text + '\n';
}

std::string log_timing(const Summary& summary) {
    const Report& report = summary.report;
    std::string text = format("Timing of {} steps\n  {:<28}{:>14}{:>14}{:>14}\n", report.loop_steps,
                              "", "seconds", "ms per step", "% of wall");
    const auto add = [&](const std::string& name, double seconds) {
        const double per_step =
            report.loop_steps > 0 ? seconds / static_cast<double>(report.loop_steps) : 0;
        const double share = report.loop_seconds > 0 ? seconds / report.loop_seconds : 0;
        text += format("  {:<28}{:>14.3f}{:>14.4f}{:>14.1f}\n", name, seconds, 1000 * per_step,
                       100 * share);
    };
    for (const PhaseTime& phase : report.phases) add(phase.name, phase.seconds);
    add("wall time of the loop", report.loop_seconds);
    text += '\n' + row("first step done after", format("{:.2f} s", report.first_step_seconds)) +
            row("peak host memory", format("{} MiB", report.peak_host_bytes >> 20));
    if (!report.minimisation)
        text += row("performance", format("{:.3f} ns/day", summary.ns_per_day));
    return text + '\n';
}

}  // namespace tessera::output
