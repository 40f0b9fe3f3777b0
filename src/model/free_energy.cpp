#include "model/free_energy.h"

#include <algorithm>
#include <cmath>

#include "support/arithmetic.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera {
namespace {

void extrapolate(LambdaDependence& dependence, LambdaPart part, double slope,
                 const std::vector<Lambdas>& states) {
    dependence.foreign.resize(states.size());
    for (int state = 0; state < size_of(states); ++state)
        dependence.foreign[state] += slope * (states[state][part] - dependence.lambdas[part]);
}

}  // namespace

FreeEnergySettings with_parameters(FreeEnergySettings settings, const ParameterValues& parameters) {
    if (const auto state = parameters.find(lambda_state_parameter); state != parameters.end())
        settings.state = static_cast<int>(state->second);
    if (const auto lambda = parameters.find(lambda_parameter); lambda != parameters.end())
        settings.lambda = lambda->second;
    return settings;
}

void declare_lambda(Parameters& parameters, const FreeEnergySettings& settings,
                    std::function<void(const FreeEnergySettings&)> store) {
    if (!settings.is_on) return;
    const std::string name(settings.state ? lambda_state_parameter : lambda_parameter);
    const double usual = settings.state ? *settings.state : settings.lambda.value_or(0);
    parameters.declare(name, usual, [settings, name, store = std::move(store)](double value) {
        const int states = size_of(settings.states);
        if (settings.state && !(value >= 0 && value < states && value == std::floor(value)))
            throw InputError(format("{} = {} is not one of the {} states", name, value, states));
        store(with_parameters(settings, {{name, value}}));
    });
}

double progress_at(const FreeEnergySettings& settings, std::int64_t step) {
    const double last = std::max(1, size_of(settings.states) - 1);
    const double start = settings.state ? *settings.state / last : settings.lambda.value_or(0);
    return start + static_cast<double>(step) * settings.lambda_per_step;
}

Lambdas lambdas_at(const FreeEnergySettings& settings, std::int64_t step) {
    Lambdas lambdas;
    if (!settings.is_on) return lambdas;
    const bool grows = settings.lambda_per_step != 0;
    if (settings.state && !grows) return settings.states.at(*settings.state);

    const int last = size_of(settings.states) - 1;
    const double progress = progress_at(settings, step);
    if (!grows || settings.states.empty()) {
        lambdas.values.fill(std::max(progress, 0.0));
        return lambdas;
    }
    const double place = std::clamp(progress, 0.0, 1.0) * last;
    const int before = static_cast<int>(place), after = std::min(before + 1, last);
    for (int part = 0; part < lambda_part_count; ++part) {
        lambdas.values[part] = mixed(settings.states[before].values[part],
                                     settings.states[after].values[part], place - before);
    }
    return lambdas;
}

void LambdaDependence::add_linear(LambdaPart part, double slope,
                                  const std::vector<Lambdas>& states) {
    slopes[part] += slope;
    extrapolate(*this, part, slope, states);
}

void LambdaDependence::add_constraint_slope(double slope, const std::vector<Lambdas>& states) {
    constraint_slope += slope;
    extrapolate(*this, LambdaPart::bonded, slope, states);
}

}  // namespace tessera
