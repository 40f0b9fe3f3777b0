#include "forces/external_forces.h"

#include <algorithm>
#include <numbers>

#include "model/prepared_terms.h"
#include "model/units.h"

namespace tessera::forces {
namespace {

ulong phase_units(double radians) {
    const double turns = radians / (2 * std::numbers::pi);
    const auto half_units = static_cast<std::int64_t>(std::ldexp(turns - std::rint(turns), 63));
    return 2 * static_cast<ulong>(half_units);
}

std::vector<RestraintRecord> restraint_records(const System& system, const Settings& settings) {
    std::vector<RestraintRecord> records;
    for (const Restraint& restraint : prepare_restraints(system, settings)) {
        const std::vector<double>& c = restraint.term.coefficients;
        const bool flat = restraint.term.kind == TermKind::flat_bottomed_restraint;
        records.push_back({.fraction = to_float4(restraint.fraction, flat ? c[3] : 0),
                           .fixed_offset = to_float4(restraint.fixed_offset, flat ? c[4] : 0),
                           .by_axis = to_float4({c[0], c[1], c[2]}),
                           .atom = restraint.term.atoms[0],
                           .is_flat_bottomed = flat});
    }
    return records;
}

/// One for each axis, or none without a field.
std::vector<FieldRecord> field_records(const Settings& settings) {
    const auto is_off = [](const ElectricField& field) { return field.amplitude == 0; };
    if (std::ranges::all_of(settings.electric_field, is_off)) return {};

    const double time_step = settings.minimises() ? 0 : settings.time_step;
    std::vector<FieldRecord> records;
    for (const ElectricField& field : settings.electric_field) {
        const double at_step_zero = settings.time_at_step_zero - field.peak_time;
        const double steps_to_peak = time_step > 0 ? std::rint(-at_step_zero / time_step) : 0;
        const double per_width = field.width > 0 ? 1 / field.width : 0;
        records.push_back(
            {.phase_at_step_zero = phase_units(field.frequency * at_step_zero),
             .phase_per_step = phase_units(field.frequency * time_step),
             .step_near_peak = static_cast<std::int64_t>(steps_to_peak),
             .widths_at_that_step =
                 static_cast<float>((at_step_zero + steps_to_peak * time_step) * per_width),
             .widths_per_step = static_cast<float>(time_step * per_width),
             .amplitude = static_cast<float>(field.amplitude * units::electron_volt)});
    }
    return records;
}

}  // namespace

ExternalForces::ExternalForces(domain::Domain& domain, const System& system,
                               const Settings& settings)
    : domain_(domain) {
    const std::vector<RestraintRecord> restraints = restraint_records(system, settings);
    const std::vector<FieldRecord> field = field_records(settings);
    restraint_count_ = size_of(restraints);
    work_items_ = std::max(restraint_count_, field.empty() ? 0 : domain.atoms.owned_slots);

    const std::vector<TermKind> kinds = system.term_kinds();
    const auto sum_of = [&](TermKind kind) -> int {
        if (std::ranges::count(kinds, kind) == 0) return NO_SUM;
        return domain.potential_sums.allocate_energy(shape_of(kind).energy);
    };
    const gpu::Constants terms =
        gpu::Constants()
            .set("HAS_FIELD", !field.empty())
            .set("HARMONIC_SUM", sum_of(TermKind::position_restraint))
            .set("FLAT_BOTTOMED_SUM", sum_of(TermKind::flat_bottomed_restraint));
    if (work_items_ == 0) return;
    restraints_ = make_table(domain.device, restraints);
    field_ = make_table(domain.device, field);
    program_ = {domain, [&domain, terms](gpu::Constants constants, const StepWorkload&) {
                    return domain.device.compile("forces/external.cl", constants.include(terms));
                }};
}

void ExternalForces::add_forces(gpu::Plan& plan, const StepWorkload& workload,
                                int step_offset) const {
    if (work_items_ == 0) return;
    domain_.launch(plan, gpu::Phase::bonded, program_(workload).kernel("external_forces"),
                   work_items_,
                   {{"restraint_count", restraint_count_},
                    {"restraints", restraints_},
                    {"field", field_},
                    {"step_offset", step_offset}});
}

}  // namespace tessera::forces
