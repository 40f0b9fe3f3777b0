#include "model/validation_of_free_energy.h"

#include <algorithm>
#include <cmath>

#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera {
namespace {

void check_start(const FreeEnergySettings& settings, Findings& found) {
    const int states = size_of(settings.states);
    if (settings.state && settings.lambda) {
        found.push_back({Severity::error, "init-lambda", "it contradicts init-lambda-state"});
    } else if (!settings.state && !settings.lambda) {
        found.push_back({Severity::error, "free-energy", "set init-lambda-state or init-lambda"});
    } else if (settings.state && *settings.state >= states) {
        found.push_back({Severity::error, "init-lambda-state",
                         states == 0 ? "it needs a vector such as fep-lambdas"
                                     : format("the states are 0 to {}", states - 1)});
    } else if (settings.lambda && settings.lambda_per_step == 0 &&
               std::ranges::count(settings.is_separate, true) > 1) {
        found.push_back({Severity::warning, "init-lambda",
                         "init-lambda gives every part the same lambda, whatever its vector says; "
                         "init-lambda-state chooses among the vectors"});
    }
}

/// Soft cores are defined between the two states only.
void check_range_of_one_lambda(const Settings& settings, Findings& found) {
    const FreeEnergySettings& free_energy = settings.free_energy;
    if (!free_energy.lambda || (!free_energy.states.empty() && free_energy.lambda_per_step != 0))
        return;
    const auto is_outside_at = [&](std::int64_t step) {
        const double lambda =
            *free_energy.lambda + static_cast<double>(step) * free_energy.lambda_per_step;
        return std::abs(lambda - 0.5) > 0.5 + std::abs(free_energy.lambda_per_step) / 2;
    };
    if (is_outside_at(settings.first_step)) {
        found.push_back({Severity::error, "init-lambda",
                         "with a soft core, the first step's lambda must be from 0 to 1"});
    } else if (free_energy.lambda_per_step != 0 &&
               (settings.steps < 0 || is_outside_at(settings.first_step + settings.steps))) {
        found.push_back({Severity::warning, "delta-lambda",
                         "lambda leaves the range from 0 to 1 before the last step, and a soft "
                         "core is not defined beyond it"});
    }
}

void check_soft_core(const FreeEnergySettings& settings, Findings& found) {
    const SoftCore& core = settings.soft_core;
    const bool is_beutler = core.form == SoftCore::Form::beutler;
    if (is_beutler && core.power != 1 && core.power != 2)
        found.push_back({Severity::error, "sc-power", "it must be 1 or 2"});
    if (!is_beutler && core.lj_scale >= 1)
        found.push_back({Severity::error, "sc-gapsys-scale-linpoint-lj", "it must be below 1"});

    const auto is_between = [](double lambda) { return lambda > 0 && lambda < 1; };
    for (int state = 0; state < size_of(settings.states); ++state) {
        const Lambdas& lambdas = settings.states[state];
        for (const LambdaPart part : {LambdaPart::coulomb, LambdaPart::van_der_waals}) {
            if (lambdas[part] <= 1) continue;
            const int index =
                settings.is_separate[static_cast<int>(part)] ? static_cast<int>(part) : 0;
            found.push_back({Severity::error, format("{}-lambdas", lambda_part_names[index]),
                             "with a soft core, no value may exceed 1"});
        }
        if (is_beutler && !core.coulomb && is_between(lambdas[LambdaPart::coulomb]) &&
            is_between(lambdas[LambdaPart::van_der_waals])) {
            return found.push_back(
                {Severity::error, "sc-coul",
                 format("state {} softens the repulsion of atoms that still have charges, which "
                        "can then collapse; change one part at a time, or soften the charges too",
                        state)});
        }
    }
}

void check_dhdl_output(const Settings& settings, Findings& found) {
    const FreeEnergySettings& free_energy = settings.free_energy;
    if (free_energy.histogram_bins > 0) {
        found.push_back({Severity::error, "dh-hist-size",
                         "Tessera does not support histograms of energy differences; "
                         "dh-hist-size = 0 writes every value"});
    }
    if (free_energy.dhdl_interval > 0 &&
        !falls_on(free_energy.dhdl_interval, settings.output.measure_interval))
        found.push_back({Severity::error, "nstdhdl", "it must be a multiple of nstcalcenergy"});
}

void check_rigid_waters(const MoleculeType& type, Findings& found) {
    const auto changes_mass = [](const Atom& atom) { return atom.state_b().mass != atom.mass; };
    for (const Settle& settle : type.settles) {
        const auto oxygen = type.atoms.begin() + settle.oxygen;
        if (std::none_of(oxygen, oxygen + 3, changes_mass)) continue;
        return found.push_back(
            {Severity::error, "",
             format("the masses of a rigid water in {} differ in state B, which [ settles ] does "
                    "not allow; use three [ constraints ]",
                    type.name)});
    }
}

/// GROMACS pushes state A's charges at every lambda, which no free energy follows from.
void check_electric_field(const System& system, const Settings& settings, Findings& found) {
    bool has_charge = false;
    system.for_each_atom([&](const Atom& atom, int) {
        has_charge |= atom.in_state_b && (atom.charge != 0 || atom.in_state_b->charge != 0);
    });
    for (int axis = 0; axis < 3 && has_charge; ++axis) {
        if (settings.electric_field[axis].amplitude == 0) continue;
        found.push_back({Severity::error, format("electric-field-{}", "xyz"[axis]),
                         "Tessera does not support a field on perturbed atoms that have a charge"});
    }
}

}  // namespace

void validate_free_energy(const System& system, const Settings& settings, Findings& found) {
    const FreeEnergySettings& free_energy = settings.free_energy;
    if (!free_energy.is_on) return;
    check_start(free_energy, found);
    if (free_energy.soft_core.form != SoftCore::Form::none) {
        check_range_of_one_lambda(settings, found);
        check_soft_core(free_energy, found);
    }
    check_dhdl_output(settings, found);
    check_electric_field(system, settings, found);
    for (const MoleculeType& type : system.molecule_types) check_rigid_waters(type, found);
}

}  // namespace tessera
