#include "output/dhdl_columns.h"

#include <algorithm>

#include "model/coupling_rules.h"
#include "output/lambda_slopes.h"
#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera::output {
namespace {

// In the markup of the plotting program Grace.
constexpr const char* lambda_sign = R"(\xl\f{})";
constexpr const char* slope_sign = R"(dH/d\xl\f{})";
constexpr const char* difference_sign = R"(\xD\f{}H)";

std::string lambda_name(LambdaPart part) {
    return format("{}-lambda", lambda_part_names[static_cast<int>(part)]);
}

/// A word for each separate part; several are in brackets.
template <class WordOf>
std::string for_each_part(const FreeEnergySettings& settings, WordOf word_of) {
    const std::vector<LambdaPart> parts = separate_parts(settings);
    std::string list;
    for (const LambdaPart part : parts) list += (list.empty() ? "" : ", ") + word_of(part);
    return parts.size() > 1 ? "(" + list + ")" : list;
}

std::string lambdas_text(const FreeEnergySettings& settings, const Lambdas& lambdas) {
    return for_each_part(settings,
                         [&](LambdaPart part) { return format("{:.4f}", lambdas[part]); });
}

/// Such a deck has the shorter legends that GROMACS wrote before it had lambda vectors.
bool has_plain_lambda(const FreeEnergySettings& settings) {
    return settings.lambda && separate_parts(settings).size() == 1;
}

Lambdas initial_lambdas(FreeEnergySettings settings) {
    settings.lambda_per_step = 0;
    return lambdas_at(settings, 0);
}

std::string state_text(const FreeEnergySettings& settings) {
    if (settings.lambda_per_step != 0) return {};
    if (has_plain_lambda(settings)) return format("{} = {:.4f}", lambda_sign, *settings.lambda);
    return format("{} state {}: {} = {}", lambda_sign, settings.state.value_or(-1),
                  for_each_part(settings, lambda_name),
                  lambdas_text(settings, initial_lambdas(settings)));
}

std::string legend_of(DhdlColumn column, const FreeEnergySettings& settings) {
    const bool is_plain = has_plain_lambda(settings);
    switch (column.kind) {
        case DhdlColumn::Kind::difference:
            return format("{} {} {}{}", difference_sign, lambda_sign, is_plain ? "" : "to ",
                          lambdas_text(settings, settings.states[column.index]));
        case DhdlColumn::Kind::slope: {
            const auto part = static_cast<LambdaPart>(column.index);
            return format("{} {} {:.4f}", slope_sign,
                          is_plain ? lambda_sign : lambda_name(part) + " =",
                          initial_lambdas(settings)[part]);
        }
        case DhdlColumn::Kind::energy:
            return settings.printed_energy == PrintedEnergy::total ? "Total Energy (kJ/mol)"
                                                                   : "Potential Energy (kJ/mol)";
        default:
            return "pV (kJ/mol)";
    }
}

}  // namespace

double DhdlColumn::value(const FreeEnergySettings& settings, const Sample& sample,
                         const Observables& seen) const {
    const LambdaDependence& by_lambda = sample.potential.by_lambda;
    switch (kind) {
        case Kind::difference:
            return by_lambda.foreign.at(index);
        case Kind::slope:
            return reported_slope(settings, by_lambda, static_cast<LambdaPart>(index));
        case Kind::energy:
            return settings.printed_energy == PrintedEnergy::total ? seen.total : seen.potential;
        default:
            return seen.pv;
    }
}

std::vector<DhdlColumn> dhdl_columns(const Settings& settings) {
    using Kind = DhdlColumn::Kind;
    const FreeEnergySettings& free_energy = settings.free_energy;
    std::vector<DhdlColumn> columns;
    if (free_energy.printed_energy != PrintedEnergy::none &&
        (free_energy.has_dhdl_file || free_energy.state))
        columns.push_back({Kind::energy});
    for (const LambdaPart part : separate_parts(free_energy)) {
        if (free_energy.writes_derivatives)
            columns.push_back({Kind::slope, static_cast<int>(part)});
    }
    for (int state = 0; state < size_of(free_energy.states); ++state) {
        if (!free_energy.state || free_energy.neighbours < 0 ||
            std::abs(state - *free_energy.state) <= free_energy.neighbours)
            columns.push_back({Kind::difference, state});
    }
    if (free_energy.state && settings.barostat.method != Barostat::none)
        columns.push_back({Kind::pv});
    return columns;
}

double dhdl_temperature(const Settings& settings) {
    const std::vector<HeatBath>& baths = settings.thermostat.baths;
    return baths.empty() ? 0 : baths[ensemble_bath(settings.thermostat)].temperature;
}

std::string dhdl_heading(const Settings& settings) {
    const FreeEnergySettings& free_energy = settings.free_energy;
    const bool has_states = !free_energy.states.empty();
    std::string text = format(
        "# Written by Tessera\n@    title \"{0}\"\n@    xaxis  label \"Time (ps)\"\n"
        "@    yaxis  label \"{0} (kJ/mol [{1}]\\S-1\\N)\"\n@TYPE xy\n"
        "@ subtitle \"T = {2:g} (K) {3}\"\n",
        has_states ? format("{} and {}", slope_sign, difference_sign) : slope_sign, lambda_sign,
        dhdl_temperature(settings), state_text(free_energy));
    if (!has_states) return text;
    text +=
        "@ view 0.15, 0.15, 0.75, 0.85\n@ legend on\n@ legend box on\n@ legend loctype view\n"
        "@ legend 0.78, 0.8\n@ legend length 2\n";
    int set = 0;
    for (const DhdlColumn column : dhdl_columns(settings))
        text += format("@ s{} legend \"{}\"\n", set++, legend_of(column, free_energy));
    return text;
}

}  // namespace tessera::output
