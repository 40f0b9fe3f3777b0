#include "output/summary.h"

#include <nlohmann/json.hpp>

#include "output/file.h"
#include "output/process.h"
#include "support/arithmetic.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::output {
namespace {

using Json = nlohmann::ordered_json;

constexpr int summary_version = 1;

/// JSON has null for what is not finite.
double number_in(const Json& object, const char* key) {
    return object.at(key).is_null() ? std::nan("") : object.at(key).get<double>();
}

/// Summaries of earlier versions have none.
Targets targets_in(const Json& summary) {
    Targets targets;
    if (!summary.contains("targets")) return targets;
    for (const auto& entry : summary.at("targets").items()) {
        Target target;
        entry.value().at("values").get_to(target.values);
        entry.value().at("times").get_to(target.times);
        entry.value().at("periodic").get_to(target.is_periodic);
        if (target.values.size() == std::max<std::size_t>(target.times.size(), 1))
            targets[entry.key()] = target;
    }
    return targets;
}

}  // namespace

std::string to_json(const Summary& summary) {
    const Report& report = summary.report;
    Json json;
    json["format_version"] = summary_version;
    json["version"] = version();
    json["title"] = summary.title;
    json["atoms"] = summary.atoms;
    json["steps"] = report.steps;
    json["finished"] = report.finished;
    json["ranks"] = report.ranks;
    json["backend"] = report.description.backend;
    json["device"] = report.description.device;
    json["seed"] = report.seed;
    json["deterministic"] = report.deterministic;
    json["ns_per_day"] = summary.ns_per_day;
    json["drift"] = summary.drift ? Json(*summary.drift) : Json();
    json["first_step_seconds"] = report.first_step_seconds;
    json["loop_seconds"] = report.loop_seconds;
    json["loop_steps"] = report.loop_steps;
    json["peak_host_bytes"] = report.peak_host_bytes;
    if (const auto& result = report.minimisation) {
        json["minimisation"] = {{"converged", result->converged},
                                {"potential", result->potential},
                                {"largest_force", result->largest_force},
                                {"atom", result->atom + 1}};
    }
    for (const char* key : {"choices", "phases", "statistics", "targets"})
        json[key] = Json::object();
    for (const auto& [name, value] : report.description.choices) json["choices"][name] = value;
    for (const auto& [name, value] : report.description.figures) json[name] = value;
    for (const PhaseTime& phase : report.phases) json["phases"][phase.name] = phase.seconds;
    for (const auto& [name, moments] : summary.statistics) {
        json["statistics"][name] = {{"count", moments.count},
                                    {"min", moments.min},
                                    {"max", moments.max},
                                    {"mean", moments.mean},
                                    {"std", moments.standard_deviation()}};
    }
    for (const auto& [name, target] : summary.targets) {
        json["targets"][name] = {
            {"values", target.values}, {"times", target.times}, {"periodic", target.is_periodic}};
    }
    // Names in a deck need not be UTF-8.
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Summary read_summary(const std::filesystem::path& path) try {
    const Json json = Json::parse(File(path, File::Mode::read).read_all());
    Summary summary;
    Report& report = summary.report;
    json.at("title").get_to(summary.title);
    json.at("atoms").get_to(summary.atoms);
    json.at("steps").get_to(report.steps);
    json.at("finished").get_to(report.finished);
    json.at("ranks").get_to(report.ranks);
    json.at("backend").get_to(report.description.backend);
    json.at("device").get_to(report.description.device);
    json.at("ns_per_day").get_to(summary.ns_per_day);
    json.at("loop_seconds").get_to(report.loop_seconds);
    if (!json.at("drift").is_null()) summary.drift = number_in(json, "drift");
    for (const auto& phase : json.at("phases").items()) {
        report.phases.push_back({phase.key(), phase.value().get<double>()});
    }
    for (const auto& entry : json.at("statistics").items()) {
        const Json& row = entry.value();
        summary.statistics.emplace_back(
            entry.key(),
            Moments{.count = row.at("count").get<std::int64_t>(),
                    .mean = number_in(row, "mean"),
                    .squared_deviations = square(number_in(row, "std")) * number_in(row, "count"),
                    .min = number_in(row, "min"),
                    .max = number_in(row, "max")});
    }
    summary.targets = targets_in(json);
    return summary;
} catch (const Json::exception& error) {
    throw InputError(format("{} is not the summary of a run: {}", path.string(), error.what()));
}

}  // namespace tessera::output
