#include "output/log.h"

#include <algorithm>
#include <ctime>
#include <utility>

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
        text += format("  {:<28} {}\n", std::exchange(name, ""), lines.substr(start, end - start));
        start = end + 1;
    } while (start < lines.size());
    return text;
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
    std::string text = "Deck\n" + row("title", system.title);
    for (const auto& [name, value] : fingerprint_of(system)) {
        if (!is_digest(value)) text += row(name, value);
    }
    for (const ListedSetting& setting : list_settings(settings)) {
        if (!is_digest(setting.value)) text += row(setting.name, setting.value);
    }
    return text + '\n';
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
