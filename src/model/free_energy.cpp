#include "model/free_energy.h"

#include <algorithm>

#include "support/arithmetic.h"

namespace tessera {

FreeEnergySettings with_parameters(FreeEnergySettings settings, const ParameterValues& parameters) {
    if (const auto state = parameters.find(lambda_state_parameter); state != parameters.end())
        settings.state = static_cast<int>(state->second);
    if (const auto lambda = parameters.find(lambda_parameter); lambda != parameters.end())
        settings.lambda = lambda->second;
    return settings;
}

Lambdas lambdas_at(const FreeEnergySettings& settings, std::int64_t step) {
    Lambdas lambdas;
    if (!settings.is_on) return lambdas;
    const bool grows = settings.lambda_per_step != 0;
    if (settings.state && !grows) return settings.states.at(*settings.state);

    const int last = size_of(settings.states) - 1;
    const double start =
        settings.state ? *settings.state / std::max(1.0, 1.0 * last) : settings.lambda.value_or(0);
    const double progress = start + static_cast<double>(step) * settings.lambda_per_step;
    if (!grows || settings.states.empty()) {
        lambdas.values.fill(progress);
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

}  // namespace tessera
