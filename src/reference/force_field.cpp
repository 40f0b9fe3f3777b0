#include "reference/force_field.h"

#include <limits>

#include "kernels/host_dialect.h"

#include "model/sites.h"
#include "model/units.h"
#include "reference/ewald_mesh.h"
#include "reference/listed.h"
#include "reference/pairs.h"
#include "reference/pull.h"
#include "reference/sites.h"
#include "reference/slab.h"
#include "support/errors.h"

#include "kernels/formulas/external.h"

namespace tessera::reference {
namespace {

/// As in GROMACS, the field has no energy and no virial.
class FieldForce : public Force {
public:
    FieldForce(const System& system, const Settings& settings)
        : system_(system), settings_(settings) {}

    void add_to(Evaluation& result, const State& state) override {
        const double time = settings_.time_at(settings_.minimises() ? 0 : state.step);
        Vec3 per_charge;
        for (int axis = 0; axis < 3; ++axis) {
            const ElectricField& field = settings_.electric_field[axis];
            const double from_peak = time - field.peak_time;
            per_charge[axis] =
                field_strength(field.amplitude * units::electron_volt, field.frequency * from_peak,
                               field.width > 0 ? from_peak / field.width : 0);
        }
        if (per_charge == Vec3{}) return;
        system_.for_each_atom(
            [&](const Atom& atom, int index) { result.forces[index] += atom.charge * per_charge; });
    }

private:
    const System& system_;
    Settings settings_;
};

Forces forces_of_deck(const System& system, const Settings& settings) {
    if (settings.free_energy.is_on) throw InputError("free-energy = yes is not supported");
    const std::vector<double> by_type = dispersion_charges(system.lennard_jones);
    std::vector<double> charges, dispersion;
    system.for_each_atom([&](const Atom& atom, int) {
        charges.push_back(atom.charge);
        dispersion.push_back(by_type[atom.type]);
    });
    Forces forces = {std::make_shared<ListedTerms>(system, settings),
                     std::make_shared<Pairs>(system, settings)};
    if (settings.coulomb.method == Electrostatics::pme) {
        forces.push_back(std::make_shared<EwaldMesh>(energy_term::coulomb_reciprocal, settings,
                                                     std::move(charges)));
    }
    if (settings.van_der_waals.pme) {
        forces.push_back(std::make_shared<EwaldMesh>(energy_term::lj_reciprocal, settings,
                                                     std::move(dispersion)));
    }
    forces.push_back(std::make_shared<FieldForce>(system, settings));
    if (settings.slab.has_walls) forces.push_back(std::make_shared<Walls>(system, settings));
    if (settings.slab.corrects_dipole)
        forces.push_back(std::make_shared<DipoleCorrection>(system, settings));
    if (settings.pull.is_on()) forces.push_back(std::make_shared<Pull>(system, settings));
    return forces;
}

bool is_finite(const State& state) {
    const auto finite = [](Vec3 position) { return std::isfinite(dot(position, position)); };
    const double volume = state.box.volume();
    return std::isfinite(volume) && volume > 0 && std::ranges::all_of(state.positions, finite);
}

void fill_with_nan(Evaluation& result) {
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    for (auto& [term, energy] : result.potential.energies.values) energy = nan;
    result.potential.virial.fill({nan, nan, nan});
    std::ranges::fill(result.forces, Vec3{nan, nan, nan});
}

}  // namespace

ForceField::ForceField(const System& system, const Settings& settings, const Forces& extra)
    : system_(system),
      slab_(settings.slab),
      forces_(forces_of_deck(system, settings)),
      corrections_(system, settings) {
    forces_.insert(forces_.end(), extra.begin(), extra.end());
    for (const auto& force : forces_) {
        for (const EnergyTerm term : force->energy_terms()) nothing_.energies[term] = 0;
    }
    if (corrections_.corrects_dispersion) nothing_.energies[energy_term::dispersion_correction] = 0;
    nothing_.group_pairs.resize(group_pair_count(system.energy_groups.count()));
}

void ForceField::declare(Parameters& parameters) {
    for (const auto& force : forces_) force->declare(parameters);
}

void ForceField::construct_sites(const Box& box, std::span<Vec3> positions) const {
    tessera::construct_sites(system_, box, positions);
}

State ForceField::with_sites(const State& state) const {
    State copy{
        .step = state.step, .box = state.box, .positions = state.positions, .forces = state.forces};
    copy.box = slab_.bounded(copy.box);
    if (!state.keeps_sites) construct_sites(copy.box, copy.positions);
    return copy;
}

Evaluation ForceField::compute(const State& state) {
    const State built = with_sites(state);
    Evaluation result{nothing_, std::vector<Vec3>(state.positions.size())};
    if (!is_finite(built)) {
        fill_with_nan(result);
        return result;
    }
    for (const auto& force : forces_) force->add_to(result, built);
    spread_site_forces(system_, built, result);
    corrections_.add_to(result.potential, state.box);
    return result;
}

StrongestForce ForceField::strongest_force_on(int atom, const State& state) const {
    const State built = with_sites(state);
    StrongestForce strongest;
    for (const auto& force : forces_) force->find_stronger(strongest, atom, built);
    return strongest;
}

}  // namespace tessera::reference
