#include <algorithm>

#include "deck/run_settings.h"

namespace tessera::deck {
namespace {

constexpr int remaining = static_cast<int>(LambdaPart::remaining);

/// A part without a vector of its own follows fep-lambdas, and that follows init-lambda.
void read_lambda_vectors(const Mdp& mdp, FreeEnergySettings& settings) {
    std::array<std::vector<double>, lambda_part_count> vectors;
    std::size_t count = 0;
    for (int part = 0; part < lambda_part_count; ++part) {
        const std::string option = format("{}-lambdas", lambda_part_names[part]);
        vectors[part] = mdp.numbers(option, not_negative);
        if (vectors[part].empty()) continue;
        if (count == 0) count = vectors[part].size();
        if (vectors[part].size() != count)
            mdp.reject(option, format("it must have {} values, like the other vectors", count));
        settings.is_separate[part] = part != static_cast<int>(LambdaPart::temperature);
    }
    if (count == 0) settings.is_separate[remaining] = true;
    vectors[remaining].resize(count, settings.lambda.value_or(0));
    settings.states.resize(count);
    for (int part = 0; part < lambda_part_count; ++part) {
        const std::vector<double>& values =
            vectors[vectors[part].size() == count ? part : remaining];
        for (std::size_t state = 0; state < count; ++state)
            settings.states[state].values[part] = values[state];
    }
}

SoftCore read_gapsys(const Mdp& mdp) {
    const SoftCore core = {.form = SoftCore::Form::gapsys,
                           .coulomb = mdp.number("sc-gapsys-scale-linpoint-q") > 0,
                           .sigma = mdp.number("sc-gapsys-sigma-lj", not_negative),
                           .lj_scale = mdp.number("sc-gapsys-scale-linpoint-lj", not_negative),
                           .coulomb_scale = mdp.number("sc-gapsys-scale-linpoint-q", not_negative)};
    return core.lj_scale > 0 || core.coulomb ? core : SoftCore{};
}

/// As in GROMACS, charges that share their lambda with everything else are always softened.
SoftCore read_beutler(const Mdp& mdp, bool has_one_lambda) {
    const double alpha = mdp.number("sc-alpha", not_negative);
    if (alpha == 0) return {};
    if (mdp.number("sc-r-power") != 6) mdp.reject("sc-r-power", "Tessera supports only 6");
    const bool coulomb = mdp.flag("sc-coul") || has_one_lambda;
    const double sigma = mdp.number("sc-sigma", not_negative);
    return {.form = SoftCore::Form::beutler,
            .coulomb = coulomb,
            .sigma = sigma,
            .least_sigma = coulomb ? sigma : 0,
            .alpha = alpha,
            .power = mdp.integer("sc-power")};
}

void read_dhdl_output(const Mdp& mdp, FreeEnergySettings& settings) {
    using enum PrintedEnergy;
    settings.dhdl_interval = mdp.integer("nstdhdl", not_negative);
    settings.neighbours = std::max(mdp.integer("calc-lambda-neighbors"), -1);
    settings.writes_derivatives = mdp.flag("dhdl-derivatives");
    settings.has_dhdl_file = mdp.flag("separate-dhdl-file");
    settings.printed_energy = mdp.choose<PrintedEnergy>(
        "dhdl-print-energy",
        {{"no", none}, {"total", total}, {"potential", potential}, {"yes", total}});
    if (settings.has_dhdl_file) return;
    settings.histogram_bins = mdp.integer("dh-hist-size", not_negative);
    settings.histogram_spacing = mdp.number("dh-hist-spacing");
}

}  // namespace

FreeEnergySettings read_free_energy(const Mdp& mdp) {
    if (mdp.keyword("free-energy") == "no") return {};
    FreeEnergySettings settings = {.is_on = true};
    if (const int state = mdp.integer("init-lambda-state"); state >= 0) settings.state = state;
    if (const double lambda = mdp.number("init-lambda"); lambda >= 0) settings.lambda = lambda;
    settings.lambda_per_step = mdp.number("delta-lambda");
    read_lambda_vectors(mdp, settings);

    const bool has_one_lambda = std::ranges::count(settings.is_separate, true) == 1 &&
                                settings.is_separate[remaining] && !mdp.has("temperature-lambdas");
    settings.soft_core = mdp.keyword("sc-function") == "gapsys" ? read_gapsys(mdp)
                                                                : read_beutler(mdp, has_one_lambda);
    read_dhdl_output(mdp, settings);
    return settings;
}

}  // namespace tessera::deck
