#include "forces/slab_forces.h"

#include "domain/templates.h"

namespace tessera::forces {

Walls::Walls(domain::Domain& domain, const System& system, const Settings& settings)
    : domain_(domain),
      slab_(settings.slab),
      last_group_(energy_group_of_wall(system, 1)),
      energy_sum_(domain.potential_sums.allocate_energy(energy_term::lj_short_range)),
      program_(domain, [&domain](const gpu::Constants& constants, const StepWorkload&) {
          return domain.device.compile("forces/walls.cl", constants);
      }) {
    const auto of_both_walls = [&](const MoleculeType& molecule, int atom) {
        const LennardJones lower = wall_coefficients(system, slab_, 0, molecule.atoms[atom].type);
        const LennardJones upper = wall_coefficients(system, slab_, 1, molecule.atoms[atom].type);
        return to_float4({lower.c6, lower.c12, upper.c6}, upper.c12);
    };
    coefficients_ = {domain.device, domain::per_template_atom(system, of_both_walls)};
}

void Walls::add_forces(gpu::Plan& plan, const StepWorkload& workload, int step_offset) const {
    domain_.launch(plan, gpu::Phase::bonded, program_(workload).kernel("wall_forces"),
                   domain_.atoms.owned_slots,
                   {{"coefficients", coefficients_},
                    {"power", attractive_power(slab_.potential)},
                    {"linear_below", static_cast<float>(slab_.linear_below)},
                    {"last_group", last_group_},
                    {"energy_sum", energy_sum_},
                    {"step_offset", step_offset}});
}

DipoleCorrection::DipoleCorrection(domain::Domain& domain, const System& system,
                                   const Settings& settings)
    : domain_(domain),
      constants_(system, settings),
      energy_sum_(domain.potential_sums.allocate_energy(energy_term::coulomb_reciprocal)),
      dipole_(domain.device, 1),
      total_(domain, dipole_.memory(), 1),
      program_(domain.device.compile("forces/dipole_correction.cl", domain.constants())) {
    std::vector<int> to_leaders;
    for (int type = 0; type < size_of(system.molecule_types); ++type) {
        const MoleculeType& molecule = system.molecule_types[type];
        const std::vector<int> leaders = leaders_in_dipole(molecule);
        for (int atom = 0; atom < size_of(leaders); ++atom)
            to_leaders.push_back(leaders[atom] - atom);
        for (const VirtualSite& site : molecule.sites)
            linked_.push_back({type, {site.site, leaders[site.site]}});
    }
    to_leaders_ = {domain.device, to_leaders};
}

// On several ranks a site's leader may be in the halo, which arrives after the start.
void DipoleCorrection::add_start(gpu::Plan& plan, const StepWorkload&, int) const {
    if (domain_.ranks.size() == 1) add_sum(plan);
}

void DipoleCorrection::add_forces(gpu::Plan& plan, const StepWorkload&, int) const {
    if (domain_.ranks.size() > 1) add_sum(plan);
}

void DipoleCorrection::add_sum(gpu::Plan& plan) const {
    constexpr int slots_per_item = 4;
    plan.clear(gpu::Phase::bonded, dipole_.all());
    domain_.launch(plan, gpu::Phase::bonded, program_->kernel("sum_dipole"),
                   divide_up(domain_.atoms.owned_slots, slots_per_item),
                   {{"to_leaders", to_leaders_}, {"dipole", dipole_}});
}

void DipoleCorrection::add_finish(gpu::Plan& plan, const StepWorkload& workload, int) const {
    total_.add(plan);
    domain_.launch(plan, gpu::Phase::bonded, program_->kernel("correct_dipole"),
                   domain_.atoms.owned_slots,
                   {{"dipole", dipole_},
                    {"to_leaders", to_leaders_},
                    {"strength_times_volume", static_cast<float>(constants_.strength_times_volume)},
                    {"net_charge", static_cast<float>(constants_.net_charge)},
                    {"with_energies", workload.energies ? 1 : 0},
                    {"has_slab_energy", domain_.ranks.is_root() ? 1 : 0},
                    {"energy_sum", energy_sum_}});
}

}  // namespace tessera::forces
