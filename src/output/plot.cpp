#include "output/plot.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "output/chart.h"
#include "output/edr.h"
#include "output/exchange_history.h"
#include "output/summary.h"
#include "output/xvg_table.h"
#include "support/arithmetic.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::output {
namespace {

constexpr const char* head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; --ink: #1c2430; --faint: #5b6675; --rule: #e1e5ea; --line: #1f66b3; --target: #c2410c; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e4e8ee; --faint: #9aa5b4; --rule: #343b45; --line: #6cb0f5; --target: #fb923c; }
}
body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); max-width: 1400px; margin: 2em auto; padding: 0 1.5em; }
h1 { font-size: 1.5em; overflow-wrap: anywhere; }
h2 { font-size: 1.15em; margin-top: 1.8em; }
dl { display: flex; flex-wrap: wrap; gap: .6em 2.4em; }
dt, figcaption span, th { color: var(--faint); font-weight: normal; }
dd { margin: 0; font-weight: 600; }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(340px, 100%), 1fr)); gap: 1em; }
figure { margin: 0; }
figcaption { font-weight: 600; overflow-wrap: anywhere; }
figcaption small { display: block; color: var(--faint); font-weight: normal; }
svg line { stroke: var(--rule); }
svg text { fill: var(--faint); font-size: 12px; }
svg polyline { fill: none; stroke: var(--line); stroke-width: 1.5; stroke-linecap: round; stroke-linejoin: round; }
svg .noisy { stroke-width: 1; opacity: .35; }
svg .mean { stroke-width: 2; }
svg .target { stroke: var(--target); stroke-dasharray: 5 5; }
.key { color: var(--faint); } .key svg { width: 28px; height: 10px; margin: 0 .4em 0 1.4em; } .key svg:first-child { margin-left: 0; }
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

/// A running mean spans a tenth of a series, and needs enough values for that.
constexpr std::size_t values_per_reach = 20;

/// In one section.
constexpr std::size_t most_figures = 60;

std::string remark_on_more(std::size_t figures) {
    return figures > most_figures ? format("<p>{} more are not drawn.</p>", figures - most_figures)
                                  : "";
}

struct Abscissa {
    std::span<const double> values;
    std::string label;
};

std::string figure(const Abscissa& x, const EnergySeries& series, const Target* target = nullptr) {
    Moments moments;
    for (const double value : series.values) moments.add(value);
    std::string remark =
        format("mean {:.6g}, std {:.3g}", moments.mean, moments.standard_deviation());

    const std::size_t reach = series.values.size() / values_per_reach;
    const std::vector<double> means = running_mean(series.values, reach);
    std::vector<Curve> curves = {{series.values}};
    if (reach > 0) curves = {{series.values, "noisy"}, {means, "mean"}};

    std::vector<double> aims;
    if (target) {
        for (const double time : x.values) aims.push_back(target->at(time));
        curves.push_back({aims, "target"});
        if (target->times.empty()) remark += format(", target {:g}", target->at(0));
    }
    return format(
        "<figure><figcaption>{} <span>{}</span><small>{}</small></figcaption>{}</figure>\n",
        escape_html(series.name), escape_html(series.unit), moments.count > 0 ? remark : "",
        line_chart(x.values, curves, x.label));
}

std::string section(const std::string& heading, const std::string& figures) {
    if (figures.empty()) return {};
    return format("<h2>{}</h2>\n<div class=\"charts\">\n{}</div>\n", escape_html(heading), figures);
}

std::string key() {
    const auto entry = [](const char* style, const char* meaning) {
        return format(R"(<svg><polyline class="{}" points="1,5 27,5"/></svg>{})", style, meaning);
    };
    return format("<p class=\"key\">{}{}{}</p>\n", entry("noisy", "each frame"),
                  entry("mean", "running mean over a tenth of the frames"),
                  entry("target", "target"));
}

/// The sections that show the energy file. Each has what the file has of its subject.
class EnergyCharts {
public:
    EnergyCharts(const Summary& summary, const EnergyTable& table)
        : summary_(summary),
          table_(table),
          x_{table.times, is_minimisation() ? "step" : "time (ps)"} {}

    std::string temperatures() const {
        const auto is_group = [](const std::string& name) { return name.starts_with("T-"); };
        if (!table_.find("Temperature")) return {};
        const bool has_groups =
            std::ranges::count_if(table_.series, is_group, &EnergySeries::name) > 1;
        return section("Temperature", named({"Temperature"}) + (has_groups ? those(is_group) : ""));
    }

    std::string pressure_and_box() const {
        if (is_minimisation()) return {};
        const EnergySeries *x = edge('X'), *y = edge('Y'), *z = edge('Z');
        if (!x || !y || !z || !(varies(*x) || varies(*y) || varies(*z)))
            return section("Pressure", named({"Pressure"}));
        std::string html = named({"Pressure", "Density", "Volume"});
        const bool couples_axes_apart =
            summary_.targets.contains("Pres-XX") || summary_.targets.contains("Pres-ZZ");
        if (!couples_axes_apart && keep_their_ratio(*x, *z) && keep_their_ratio(*y, *z))
            return section("Pressure and box", html + figure(x_, *x));

        EnergySeries area{"Area in the xy plane", "nm^2"};
        for (std::size_t frame = 0; frame < x->values.size(); ++frame)
            area.values.push_back(x->values[frame] * y->values[frame]);
        html = figure(x_, area) + figure(x_, *z) + figure(x_, *x) +
               (keep_their_ratio(*x, *y) ? "" : figure(x_, *y)) + html;
        return section("Box and pressure", html + named({"Pres-ZZ", "#Surf*SurfTen"}));
    }

    std::string energies() const {
        std::string html = named({"Potential", "Kinetic En.", "Total Energy"});
        if (const EnergySeries* conserved = table_.find("Conserved En.")) {
            EnergySeries drift{"Drift of the conserved energy", "kJ/mol per atom"};
            for (const double value : conserved->values)
                drift.values.push_back((value - conserved->values.front()) / summary_.atoms);
            html += figure(x_, drift);
        }
        return section("Energy", html);
    }

    std::string slopes() const {
        return section("Derivatives by lambda",
                       those([](const std::string& name) { return name.ends_with("/dl"); }));
    }

    std::string terms() const {
        std::string html;
        for (const EnergySeries& series : table_.series) {
            if (series.name == "Potential") break;
            html += figure(x_, series);
        }
        const auto is_pair = [](const std::string& name) {
            return name.starts_with("Coul-SR:") || name.starts_with("LJ-SR:");
        };
        return section("Terms of the potential", html) + section("Energy groups", those(is_pair));
    }

private:
    /// A rerun has no temperature either, but nor has it a pressure.
    bool is_minimisation() const { return table_.find("Pressure") && !table_.find("Temperature"); }

    const EnergySeries* edge(char axis) const {
        const EnergySeries* of_brick = table_.find(format("Box-{}", axis));
        return of_brick ? of_brick : table_.find(format("Box-{0}{0}", axis));
    }

    static bool varies(const EnergySeries& series) {
        return std::ranges::adjacent_find(series.values, std::not_equal_to{}) !=
               series.values.end();
    }

    static bool keep_their_ratio(const EnergySeries& first, const EnergySeries& second) {
        constexpr double rounding = 1e-4;  // of a box that is scaled in single precision
        return std::ranges::equal(first.values, second.values, [&](double one, double other) {
            return std::abs(one * second.values[0] / (other * first.values[0]) - 1) < rounding;
        });
    }

    std::string with_target(const EnergySeries& series) const {
        const auto target = summary_.targets.find(series.name);
        return figure(x_, series, target == summary_.targets.end() ? nullptr : &target->second);
    }

    std::string named(std::initializer_list<const char*> names) const {
        std::string html;
        for (const char* name : names) {
            if (const EnergySeries* series = table_.find(name)) html += with_target(*series);
        }
        return html;
    }

    template <class Predicate>
    std::string those(Predicate is_wanted) const {
        std::string html;
        std::size_t count = 0;
        for (const EnergySeries& series : table_.series) {
            if (is_wanted(series.name) && ++count <= most_figures) html += with_target(series);
        }
        return html + remark_on_more(count);
    }

    const Summary& summary_;
    const EnergyTable& table_;
    Abscissa x_;
};

std::string xvg_section(const std::filesystem::path& path) {
    if (!std::filesystem::is_regular_file(path)) return {};
    XvgTable table = read_xvg(path);
    std::string html = table.columns.empty() ? "<p>No values yet.</p>" : "";
    for (std::size_t index = 0; index < std::min(table.columns.size(), most_figures); ++index) {
        XvgTable::Column& column = table.columns[index];
        if (column.legend.empty()) column.legend = format("Column {}", index + 1);
        html += figure({table.x, table.x_label}, {column.legend, "", std::move(column.values)});
    }
    html += remark_on_more(table.columns.size());
    if (table.faulty_lines > 0)
        html += format("<p>Lines that could not be read: {}</p>", table.faulty_lines);
    const std::string subject = table.y_label.empty() ? table.title : table.y_label;
    return section((subject.empty() ? "" : subject + ", from ") + path.filename().string(), html);
}

std::string exchanges(const std::filesystem::path& log) {
    const std::vector<ExchangeRound> rounds = read_exchanges(log);
    if (rounds.empty()) return {};
    const std::size_t replicas = rounds.front().sources.size();
    ExchangeHistory history(static_cast<int>(replicas));
    std::vector<double> times;
    std::vector<std::vector<double>> paths(std::min(replicas, most_figures));
    for (const ExchangeRound& round : rounds) {
        history.add(round);
        times.push_back(round.time);
        for (int walker = 0; walker < size_of(paths); ++walker)
            paths[walker].push_back(history.replica_of(walker));
    }
    std::string html = "<h2>Replica exchange</h2>\n<table><tr><th>replicas<th>acceptance<th>\n";
    for (int lower = 0; lower + 1 < static_cast<int>(replicas); ++lower) {
        html += format(
            R"(<tr><td>{0} and {1}<td>{2:.1f}%<td><div class="share"><div style="width: {2:.1f}%"></div></div>)",
            lower, lower + 1, 100 * history.acceptance(lower));
    }
    std::string figures;
    for (int walker = 0; walker < size_of(paths); ++walker) {
        figures += format(
            "<figure><figcaption>Walker {} <span>replica</span><small>round trips: {}</small>"
            "</figcaption>{}</figure>\n",
            walker, history.round_trips(walker), line_chart(times, {{paths[walker]}}, "time (ps)"));
    }
    return html + "</table>\n" + section("Walkers", figures + remark_on_more(replicas));
}

std::string timings(const Report& report) {
    if (report.phases.empty() || report.loop_seconds <= 0) return {};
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
    const EnergyCharts charts(summary, table);
    std::string page =
        format("{0}<title>{1}</title></head><body>\n<h1>{1}</h1>\n", head, title) +
        facts(summary, table) + (table.times.size() >= values_per_reach ? key() : "") +
        charts.temperatures() + charts.pressure_and_box() + charts.energies() + charts.slopes();
    for (const char* suffix : {"_pullx.xvg", "_pullf.xvg", ".xvg"})
        page += xvg_section(prefix.with(suffix));
    page += exchanges(prefix.with(".log"));
    return page + charts.terms() + statistics(summary, table) + timings(summary.report) +
           "</body></html>\n";
}

}  // namespace tessera::output
