#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "model/parameters.h"

// Alchemical free energy: a system has the states A and B, and lambda leads from one to the other.
namespace tessera {

/// The parts of the Hamiltonian that may each have a lambda of their own, in GROMACS's order.
/// Nothing depends on `remaining` itself, and no run on `temperature`; both are only reported.
enum class LambdaPart { remaining, mass, coulomb, van_der_waals, bonded, restraint, temperature };

inline constexpr int lambda_part_count = 7;

/// As in the names of the mdp's vectors, such as coul-lambdas.
inline constexpr std::array<std::string_view, lambda_part_count> lambda_part_names = {
    "fep", "mass", "coul", "vdw", "bonded", "restraint", "temperature"};

/// One number for each part: the lambdas, or the derivatives by them.
struct Lambdas {
    std::array<double, lambda_part_count> values{};

    double& operator[](LambdaPart part) { return values[static_cast<int>(part)]; }
    double operator[](LambdaPart part) const { return values[static_cast<int>(part)]; }
    bool operator==(const Lambdas&) const = default;
};

/// How pairs that lack repulsion in one state are kept finite.
struct SoftCore {
    enum class Form { none, beutler, gapsys };

    Form form = Form::none;  // none for Beutler's with an alpha of zero
    bool coulomb = false;    // charges are softened too; the reader applies the one-lambda rule
    double sigma = 0.3;      // for pairs that have none: sc-sigma, or sc-gapsys-sigma-lj
    double least_sigma = 0;  // Beutler: smaller ones are raised to this
    double alpha = 0;        // Beutler
    int power = 1;           // Beutler: of lambda
    double lj_scale = 0.85;  // Gapsys: of the distance within which a force is linear
    double coulomb_scale = 0.3;
};

/// Which energy of the system stands in the first column of dhdl.xvg.
enum class PrintedEnergy { none, total, potential };

struct FreeEnergySettings {
    bool is_on = false;

    std::vector<Lambdas> states;  // the lambda vectors, with no part left empty
    std::array<bool, lambda_part_count>
        is_separate{};  // has a dH/dl of its own, not in `remaining`

    // Exactly one of these two is set.
    std::optional<int> state;      // init-lambda-state
    std::optional<double> lambda;  // init-lambda
    double lambda_per_step = 0;    // slow growth

    SoftCore soft_core;

    int dhdl_interval = 0;  // a multiple of the measure interval
    int neighbours = 1;     // the states on each side whose energies are written; negative for all
    bool writes_derivatives = true;
    bool has_dhdl_file = true;  // otherwise the values go into blocks of the energy file
    PrintedEnergy printed_energy = PrintedEnergy::none;
    int histogram_bins = 0;
    double histogram_spacing = 0.1;
};

/// The parameters that move a run to another lambda. It has the one that its deck sets.
inline constexpr std::string_view lambda_state_parameter = "init-lambda-state";
inline constexpr std::string_view lambda_parameter = "init-lambda";

/// The settings, moved to the lambda that the parameters ask for.
FreeEnergySettings with_parameters(FreeEnergySettings settings, const ParameterValues& parameters);

/// Declares that parameter, unless free energy is off. `store` gets the settings that it leads to.
void declare_lambda(Parameters& parameters, const FreeEnergySettings& settings,
                    std::function<void(const FreeEnergySettings&)> store);

/// How far a run is on the way from the first state to the last, or without states, its lambda.
double progress_at(const FreeEnergySettings& settings, std::int64_t step);

/// All zero without free energy. Slow growth counts from step zero, and runs along the states if
/// there are any. Without them it may pass one, but not zero.
Lambdas lambdas_at(const FreeEnergySettings& settings, std::int64_t step);

/// How the Hamiltonian at one configuration depends on lambda.
struct LambdaDependence {
    Lambdas lambdas;

    /// dH/dl by part, before any is merged into `remaining`. Those of the masses and of the
    /// constraints are known only in samples of dynamics.
    Lambdas slopes;
    double constraint_slope = 0;  // by the bonded lambda; it is not in `slopes`

    /// H(state) - H(now) for every state, with those two shares where they are known.
    std::vector<double> foreign;

    /// Adds a part of the Hamiltonian that is linear in one lambda, to the slopes and the foreign
    /// energies of these states.
    void add_linear(LambdaPart part, double slope, const std::vector<Lambdas>& states);
    void add_constraint_slope(double slope, const std::vector<Lambdas>& states);
};

/// Between the states.
constexpr double mixed(double in_a, double in_b, double lambda) {
    return (1 - lambda) * in_a + lambda * in_b;
}

}  // namespace tessera
