#include "reference/force_field.h"

#include <limits>

#include "kernels/host_dialect.h"
#include "model/corrections.h"
#include "model/units.h"
#include "reference/ewald_mesh.h"
#include "reference/listed.h"
#include "reference/pairs.h"
#include "reference/sites.h"

#include "kernels/formulas/external.h"

namespace tessera::reference {
namespace {

std::vector<EwaldMesh> make_meshes(const System& system, const Settings& settings) {
    const std::vector<double> by_type = dispersion_charges(system.lennard_jones);
    std::vector<double> charges, dispersion;
    system.for_each_atom([&](const Atom& atom, int) {
        charges.push_back(atom.charge);
        dispersion.push_back(by_type[atom.type]);
    });
    std::vector<EwaldMesh> meshes;
    if (settings.coulomb.method == Electrostatics::pme) {
        meshes.emplace_back(EnergyTerm::coulomb_reciprocal, settings, std::move(charges));
    }
    if (settings.van_der_waals.pme) {
        meshes.emplace_back(EnergyTerm::lj_reciprocal, settings, std::move(dispersion));
    }
    return meshes;
}

/// As in GROMACS, the field has no energy and no virial.
void add_field(const System& system, const Settings& settings, std::int64_t step,
               std::vector<Vec3>& forces) {
    Vec3 per_charge;
    for (int axis = 0; axis < 3; ++axis) {
        const ElectricField& field = settings.electric_field[axis];
        const double time = settings.time_at(settings.minimises() ? 0 : step) - field.peak_time;
        per_charge[axis] =
            field_strength(field.amplitude * units::electron_volt, field.frequency * time,
                           field.width > 0 ? time / field.width : 0);
    }
    if (per_charge == Vec3{}) return;
    system.for_each_atom(
        [&](const Atom& atom, int index) { forces[index] += atom.charge * per_charge; });
}

bool is_finite(const State& state) {
    const auto finite = [](Vec3 position) { return std::isfinite(dot(position, position)); };
    const double volume = state.box.volume();
    return std::isfinite(volume) && volume > 0 && std::ranges::all_of(state.positions, finite);
}

void fill_with_nan(Evaluation& result) {
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    result.potential.energies.values.fill(nan);
    result.potential.virial.fill({nan, nan, nan});
    std::ranges::fill(result.forces, Vec3{nan, nan, nan});
}

}  // namespace

struct ForceField::Parts {
    const System& system;
    Settings settings;
    ListedTerms listed{system, settings};
    Pairs pairs{system, settings};
    std::vector<EwaldMesh> meshes = make_meshes(system, settings);
    Corrections corrections{system, settings};

    State with_sites(const State& state) const {
        State copy{.step = state.step, .box = state.box, .positions = state.positions};
        reference::construct_sites(system, copy.box, copy.positions);
        return copy;
    }
};

ForceField::ForceField(const System& system, const Settings& settings)
    : parts_(new Parts{system, settings}) {}

ForceField::~ForceField() = default;

void ForceField::construct_sites(const Box& box, std::span<Vec3> positions) const {
    reference::construct_sites(parts_->system, box, positions);
}

Evaluation ForceField::compute(const State& state) {
    const System& system = parts_->system;
    const State built = parts_->with_sites(state);
    Evaluation result{.forces = std::vector<Vec3>(state.positions.size())};
    result.potential.group_pairs.resize(group_pair_count(system.energy_groups.count()));
    if (!is_finite(built)) {
        fill_with_nan(result);
        return result;
    }

    parts_->listed.add_to(result, built);
    parts_->pairs.add_to(result, built);
    for (EwaldMesh& mesh : parts_->meshes) mesh.add_to(result, built);
    add_field(system, parts_->settings, state.step, result.forces);
    spread_site_forces(system, built, result);
    parts_->corrections.add_to(result.potential, state.box);
    return result;
}

StrongestForce ForceField::strongest_force_on(int atom, const State& state) const {
    const State built = parts_->with_sites(state);
    StrongestForce strongest;
    parts_->listed.find_stronger(strongest, atom, built);
    parts_->pairs.find_stronger(strongest, atom, built);
    return strongest;
}

}  // namespace tessera::reference
