#include "reference/force_field.h"

#include <limits>

#include "kernels/host_dialect.h"

#include "model/perturbed_terms.h"
#include "model/sites.h"
#include "model/units.h"
#include "reference/ewald_mesh.h"
#include "reference/listed.h"
#include "reference/pairs.h"
#include "reference/perturbed.h"
#include "reference/pull.h"
#include "reference/sites.h"
#include "reference/slab.h"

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

/// The mesh of the charges or of dispersion, or one for each state if they differ.
std::shared_ptr<Force> mesh_for(LambdaPart part, const System& system, const Settings& settings) {
    const bool of_charges = part == LambdaPart::coulomb;
    const std::vector<double> by_type = dispersion_charges(system.lennard_jones);
    std::vector<double> in_a, in_b;
    system.for_each_atom([&](const Atom& atom, int) {
        in_a.push_back(of_charges ? atom.charge : by_type[atom.type]);
        in_b.push_back(of_charges ? atom.state_b().charge : by_type[atom.state_b().type]);
    });
    const auto mesh_of = [&](const std::vector<double>& strengths) {
        return std::make_shared<EwaldMesh>(
            of_charges ? energy_term::coulomb_reciprocal : energy_term::lj_reciprocal, settings,
            strengths);
    };
    if (in_a == in_b) return mesh_of(in_a);
    return mix_forces(mesh_of(in_a), mesh_of(in_b), part, settings.free_energy);
}

Forces forces_of_deck(const System& system, const Settings& settings) {
    Forces forces = {std::make_shared<ListedTerms>(system, settings),
                     std::make_shared<Pairs>(system, settings)};
    if (settings.coulomb.method == Electrostatics::pme)
        forces.push_back(mesh_for(LambdaPart::coulomb, system, settings));
    if (settings.van_der_waals.pme)
        forces.push_back(mesh_for(LambdaPart::van_der_waals, system, settings));
    if (has_perturbed_terms(system, settings))
        forces.push_back(make_perturbed_force(system, settings));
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
      corrections_(system, settings),
      free_energy_(free_energy_of(settings)) {
    forces_.insert(forces_.end(), extra.begin(), extra.end());
    for (const auto& force : forces_) {
        for (const EnergyTerm term : force->energy_terms()) nothing_.energies[term] = 0;
    }
    if (corrections_.corrects_dispersion) nothing_.energies[energy_term::dispersion_correction] = 0;
    nothing_.by_lambda.foreign.resize(free_energy_.states.size());
    nothing_.group_pairs.resize(group_pair_count(system.energy_groups.count()));
}

void ForceField::declare(Parameters& parameters) {
    for (const auto& force : forces_) force->declare(parameters);
}

void ForceField::construct_sites(const Box& box, std::span<Vec3> positions) const {
    tessera::construct_sites(system_, box, positions);
}

State ForceField::with_sites(const State& state) const {
    State copy{.step = state.step,
               .box = slab_.bounded(state.box),
               .positions = state.positions,
               .parameters = state.parameters,
               .forces = state.forces};
    if (!state.keeps_sites) construct_sites(copy.box, copy.positions);
    return copy;
}

Evaluation ForceField::compute(const State& state) {
    const State built = with_sites(state);
    Evaluation result{nothing_, std::vector<Vec3>(state.positions.size())};
    result.potential.by_lambda.lambdas =
        lambdas_at(with_parameters(free_energy_, state.parameters), state.step);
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
