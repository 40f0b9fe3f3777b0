#include "output/plot.h"

#include "output/chart.h"
#include "output/edr.h"
#include "output/summary.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::output {
namespace {

constexpr const char* head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; --ink: #1c2430; --faint: #5b6675; --rule: #e1e5ea; --line: #1f66b3; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e4e8ee; --faint: #9aa5b4; --rule: #343b45; --line: #6cb0f5; }
}
body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); max-width: 1400px; margin: 2em auto; padding: 0 1.5em; }
h1 { font-size: 1.5em; overflow-wrap: anywhere; }
h2 { font-size: 1.15em; margin-top: 1.8em; }
dl { display: flex; flex-wrap: wrap; gap: .6em 2.4em; }
dt, figcaption span, th { color: var(--faint); font-weight: normal; }
dd { margin: 0; font-weight: 600; }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(340px, 100%), 1fr)); gap: 1em; }
figure { margin: 0; }
figcaption { font-weight: 600; }
svg line { stroke: var(--rule); }
svg text { fill: var(--faint); font-size: 12px; }
svg polyline { fill: none; stroke: var(--line); stroke-width: 1.5; stroke-linecap: round; stroke-linejoin: round; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; display: block; overflow-x: auto; }
td, th { padding: .2em .9em; text-align: right; border-bottom: 1px solid var(--rule); white-space: nowrap; }
td:first-child, th:first-child { text-align: left; padding-left: 0; }
.share { width: 240px; } .share div { height: .8em; background: var(--line); }
</style>
)";

std::string facts(const Summary& summary, const EnergyTable& table) {
    const Report& report = summary.report;
    std::string html;
    const auto add = [&](const char* name, const std::string& value) {
        html += format("<div><dt>{}</dt><dd>{}</dd></div>", name, escape_html(value));
    };
    add("State", report.finished ? "finished" : "not finished");
    add("Atoms", std::to_string(summary.atoms));
    if (!table.steps.empty()) add("Last step", std::to_string(table.steps.back()));
    add("Device", format("{} ({})", report.description.device, report.description.backend));
    add("Ranks", std::to_string(report.ranks));
    if (summary.ns_per_day > 0) add("Speed", format("{:.1f} ns/day", summary.ns_per_day));
    if (summary.drift) add("Drift", format("{:.2e} kJ/mol/ps per atom", *summary.drift));
    return "<dl>" + html + "</dl>\n";
}

std::string figure(const EnergyTable& table, const EnergySeries& series) {
    const char* x_label =
        table.find("Temperature") || !table.find("Pressure") ? "time (ps)" : "step";
    return format("<figure><figcaption>{} <span>{}</span></figcaption>{}</figure>\n",
                  escape_html(series.name), escape_html(series.unit),
                  line_chart(table.times, series.values, x_label));
}

std::string overview(const Summary& summary, const EnergyTable& table) {
    std::string html;
    for (const char* name :
         {"Potential", "Kinetic En.", "Total Energy", "Temperature", "Pressure", "Density"}) {
        if (const EnergySeries* series = table.find(name)) html += figure(table, *series);
    }
    if (const EnergySeries* conserved = table.find("Conserved En.")) {
        EnergySeries drift{"Drift of the conserved energy", "kJ/mol per atom"};
        for (const double value : conserved->values) {
            drift.values.push_back((value - conserved->values.front()) / summary.atoms);
        }
        html += figure(table, drift);
    }
    return "<div class=\"charts\">\n" + html + "</div>\n";
}

std::string energy_terms(const EnergyTable& table) {
    std::string html;
    for (const EnergySeries& series : table.series) {
        if (series.name == "Potential") break;
        html += figure(table, series);
    }
    return "<h2>Terms of the potential</h2>\n<div class=\"charts\">\n" + html + "</div>\n";
}

std::string timings(const Report& report) {
    if (report.phases.empty() || report.loop_seconds <= 0)
        return "<h2>Timings</h2><p>None yet.</p>\n";
    std::string html =
        "<h2>Timings</h2>\n<table><tr><th>phase<th>seconds<th>of the wall time<th>\n";
    for (const PhaseTime& phase : report.phases) {
        const double percent = 100 * phase.seconds / report.loop_seconds;
        html += format(
            R"(<tr><td>{}<td>{:.3f}<td>{:.1f}%<td><div class="share"><div style="width: {:.1f}%"></div></div>)",
            escape_html(phase.name), phase.seconds, percent, std::min(percent, 100.0));
    }
    return html + "</table>\n";
}

/// The summary covers every sample, but lags behind the energy file until the run has finished.
std::string statistics(const Summary& summary, const EnergyTable& table) {
    std::string html =
        "<h2>Statistics</"
        "h2>\n<table><tr><th>quantity<th>unit<th>mean<th>std<th>min<th>max<th>samples\n";
    for (const EnergySeries& series : table.series) {
        Moments moments;
        for (const double value : series.values) moments.add(value);
        for (const auto& [name, complete] : summary.statistics) {
            if (summary.report.finished && name == series.name) moments = complete;
        }
        if (moments.count == 0) continue;
        html += format("<tr><td>{}<td>{}<td>{:.6g}<td>{:.4g}<td>{:.6g}<td>{:.6g}<td>{}\n",
                       escape_html(series.name), escape_html(series.unit), moments.mean,
                       moments.standard_deviation(), moments.min, moments.max, moments.count);
    }
    return html + "</table>\n";
}

}  // namespace

std::string plot_page(const Prefix& prefix) {
    for (const std::filesystem::path& path : {prefix.with(".edr"), prefix.summary()}) {
        if (std::filesystem::is_regular_file(path)) continue;
        throw InputError(
            format("there is no {}: give the prefix that a run had after -o", path.string()));
    }
    const Summary summary = read_summary(prefix.summary());
    const EnergyTable table = read_edr(prefix.with(".edr"));
    const std::string name = std::filesystem::path(prefix.text()).filename();
    const std::string title =
        escape_html(summary.title.empty() ? name : name + ": " + summary.title);
    return format("{0}<title>{1}</title></head><body>\n<h1>{1}</h1>\n", head, title) +
           facts(summary, table) + overview(summary, table) + timings(summary.report) +
           energy_terms(table) + statistics(summary, table) + "</body></html>\n";
}

}  // namespace tessera::output
