#include "forces/pair_forces.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "forces/polynomial_fit.h"
#include "forces/records.h"
#include "gpu/shapes.h"
#include "model/pair_potential.h"
#include "support/arithmetic.h"

namespace tessera::forces {
namespace {

/// Few steps need sums, so their kernels keep one shape whatever the tuning.
constexpr int group_size_with_sums = 128;
constexpr int registers_with_sums = 128;

/// More would cost a cluster more to load than its pairs gain. For a protein in water the tile
/// and the table in global memory are within 1% of each other on an H200.
constexpr int most_tile_types = 32;

// Errors of the fitted grid corrections, relative to the bare potential or force at the cut-off.
// With 1e-5 for the force, the virial of water is wrong by more than 2e-5 of its trace.
constexpr double force_fit_tolerance = 5e-6;
constexpr double energy_fit_tolerance = 2e-7;

/// A force is r times its fitted function. Near pairs are few but weigh no less: they are the
/// excluded ones, whose errors are the same in every molecule.
constexpr int force_weight_power = 1;

/// The middle of the pairs, as a share of the squared cut-off.
constexpr double polynomial_centre = 0.55;

struct GridCorrection {
    const char* name;
    bool in_use;
    PairValue (*exact)(const NonbondedConstants&, double);
    double cutoff;
    int power;  // of the bare potential
};

void set_polynomials(gpu::Constants& constants, const NonbondedConstants& physics,
                     const GridCorrection& grid, double centre,
                     double force_tolerance = force_fit_tolerance) {
    std::vector<double> energy = {0}, force = {0};
    if (grid.in_use) {
        const double bare = std::pow(grid.cutoff, -grid.power);
        energy = fit_polynomial({[&](double r2) { return grid.exact(physics, r2).energy; },
                                 grid.cutoff, centre, 0, energy_fit_tolerance * bare});
        force = fit_polynomial({[&](double r2) { return grid.exact(physics, r2).force; },
                                grid.cutoff, centre, force_weight_power,
                                force_tolerance * grid.power * bare / square(grid.cutoff)});
    }
    const std::string name = grid.name;
    constants.set(name + "_ENERGY", energy).set(name + "_ENERGY_TERMS", size_of(energy));
    constants.set(name + "_FORCE", force).set(name + "_FORCE_TERMS", size_of(force));
}

/// A ratio gives the Ewald force with fewer instructions than a polynomial: degrees 3 and 5 in
/// place of 11. With prolate splitting the polynomial is as short, and needs no division.
void set_coulomb_ratio(gpu::Constants& constants, const NonbondedConstants& physics) {
    std::optional<Ratio> fit;
    if (physics.ewald && !physics.prolate) {
        fit = fit_ratio({[&](double r2) { return coulomb_grid_correction(physics, r2).force; },
                         physics.coulomb_cutoff, 0, force_weight_power,
                         force_fit_tolerance / std::pow(physics.coulomb_cutoff, 3)});
    }
    const Ratio ratio = fit.value_or(Ratio{{0}, {1}});
    constants.set("HAS_COULOMB_RATIO", fit.has_value())
        .set("COULOMB_NUMERATOR", ratio.numerator)
        .set("COULOMB_DENOMINATOR", ratio.denominator)
        .set("COULOMB_NUMERATOR_TERMS", size_of(ratio.numerator))
        .set("COULOMB_DENOMINATOR_TERMS", size_of(ratio.denominator));
}

void set_physics(gpu::Constants& constants, const NonbondedConstants& physics) {
    const double cutoff_squared = square(std::max(physics.coulomb_cutoff, physics.lj_cutoff));
    constants.set("CUTOFF_SQUARED", cutoff_squared)
        .set("COULOMB_CUTOFF_SQUARED", square(physics.coulomb_cutoff))
        .set("COULOMB_PREFACTOR", physics.coulomb_prefactor)
        .set("EWALD", physics.ewald)
        .set("EWALD_SHIFT", physics.ewald_shift)
        .set("K_RF", physics.k_rf)
        .set("C_RF", physics.c_rf)
        .set("LJ_CUTOFF_SQUARED", square(physics.lj_cutoff))
        .set("FORCE_SWITCH", physics.lj_modifier == Modifier::force_switch)
        .set("POTENTIAL_SWITCH", physics.lj_modifier == Modifier::potential_switch)
        .set("SWITCH_START", physics.switch_start)
        .set("INVERSE_SWITCH_WIDTH", physics.inverse_switch_width)
        .set("DISPERSION_SHIFT", physics.dispersion.shift)
        .set("DISPERSION_QUADRATIC", physics.dispersion.quadratic)
        .set("DISPERSION_CUBIC", physics.dispersion.cubic)
        .set("REPULSION_SHIFT", physics.repulsion.shift)
        .set("REPULSION_QUADRATIC", physics.repulsion.quadratic)
        .set("REPULSION_CUBIC", physics.repulsion.cubic)
        .set("LJ_PME", physics.lj_pme)
        .set("LJ_GRID_SHIFT", physics.lj_grid_shift);

    const double centre = static_cast<float>(polynomial_centre * cutoff_squared);
    constants.set("POLYNOMIAL_CENTRE", centre);
    set_polynomials(
        constants, physics,
        {"COULOMB_GRID", physics.ewald, coulomb_grid_correction, physics.coulomb_cutoff, 1},
        centre);
    set_polynomials(
        constants, physics,
        {"LJ_GRID", physics.lj_pme, lennard_jones_grid_correction, physics.lj_cutoff, 6}, centre);
}

/// For the steps without a virial. Where prolate splitting lets the force jump at the cut-off, a
/// closer fit than that jump gains nothing. It has degree 6 in place of 9, and needs no centre.
gpu::Constants coarse_polynomials(const NonbondedConstants& physics) {
    constexpr double tolerance = 1e-4;
    gpu::Constants constants;
    if (!physics.prolate || physics.prolate->force_jump() < tolerance) return constants;
    set_polynomials(constants, physics,
                    {"COULOMB_GRID", true, coulomb_grid_correction, physics.coulomb_cutoff, 1}, 0,
                    tolerance);
    return constants.set("POLYNOMIAL_CENTRE", 0.0);
}

/// On an H200, with 56, 64, 72 and 80 registers, a million atoms take 515, 502, 522 and 562 us with
/// charges, and 148, 153, 167 and 179 us without.
int usual_registers(bool has_charges) {
    return has_charges ? 64 : 56;
}

/// So many that the teams half fill the device, and leave room for the mesh. With one to a row,
/// 3,608 atoms leave most of an H100 idle for 12 us.
int teams_per_row(const domain::Domain& domain) {
    constexpr int resident_teams_per_unit = 16;
    const gpu::Capabilities& device = domain.device.capabilities();
    const int clusters = domain.system_atoms / (CLUSTER_SIZE * domain.ranks.size());
    const int fitting = resident_teams_per_unit * device.compute_units / std::max(clusters, 1);
    return static_cast<int>(
        std::bit_floor<unsigned>(std::clamp(fitting, 1, search::most_teams_per_row)));
}

}  // namespace

PairForces::PairForces(domain::Domain& domain, const search::PairTopology& topology,
                       const System& system, const Settings& settings, const search::Tuning& tuning)
    : domain_(domain),
      topology_(topology),
      tuning_(tuning),
      energy_groups_(system.energy_groups.count()),
      teams_per_row_(teams_per_row(domain)),
      constants_(domain.constants()) {
    const LennardJonesTable& table = topology.types.table;
    const std::vector<float2> scaled = scaled_for_kernels(table);
    lj_table_ = {domain.device, scaled};
    const std::vector<double> charges = dispersion_charges(table);
    grid_charges_ = {domain.device, std::vector<float>(charges.begin(), charges.end())};

    // Teams of one would each need a tile of their own, and gain nothing from it.
    const int tile_types = domain.device.capabilities().team_size >= 32 ? most_tile_types : 0;
    const bool uniform = table.types == 2;
    const NonbondedConstants physics(settings);
    set_physics(constants_, physics);
    set_coulomb_ratio(constants_, physics);
    without_virial_ = coarse_polynomials(physics);
    constants_.set("HAS_CHARGES", topology.has_charges)
        .set("HAS_EXCLUSIONS", topology.has_exclusions)
        .set("HAS_CHARGE_ONLY_ATOMS", topology.has_atoms_without_lennard_jones)
        .set("TEAMS_PER_ROW", runs_gpu_shapes(domain.device.capabilities()) ? teams_per_row_ : 1)
        .set("LJ_TYPES", table.types)
        .set("MOST_TILE_TYPES", tile_types)
        .set("UNIFORM_SIX_C6", uniform ? double{scaled.back().x} : 0.0)
        .set("UNIFORM_TWELVE_C12", uniform ? double{scaled.back().y} : 0.0)
        .set("COULOMB_ENERGY_SUM",
             domain.potential_sums.allocate_energy(energy_term::coulomb_short_range))
        .set("LJ_ENERGY_SUM", domain.potential_sums.allocate_energy(energy_term::lj_short_range));
    constants_ = search::with_shape(constants_, group_size_with_sums, registers_with_sums);
    if (!runs_gpu_shapes(domain.device.capabilities())) private_forces_.emplace(domain);
    program_ = {domain, [this](gpu::Constants constants, const StepWorkload& workload) {
                    return compile(std::move(constants), workload);
                }};
    if (energy_groups_ > 1) {
        group_energies_ = domain.device.compile("forces/group_pairs.cl", constants_)
                              ->kernel("group_pair_energies");
    }
}

std::shared_ptr<gpu::Program> PairForces::compile(gpu::Constants constants,
                                                  const StepWorkload& workload) const {
    constants.include(constants_);
    if (!workload.virial) {
        const int registers = tuning_.pair_registers > 0 ? tuning_.pair_registers
                                                         : usual_registers(topology_.has_charges);
        constants =
            search::with_shape(constants, tuning_.pair_group, registers).include(without_virial_);
    }
    return domain_.device.compile(private_forces_ ? "forces/cpu/pairs.cl" : "forces/pairs.cl",
                                  constants);
}

std::vector<gpu::Argument> PairForces::arguments_for(const search::PairList& list,
                                                     int clusters) const {
    return {{"lj_types", topology_.lj_types},
            {"lj_table", lj_table_},
            {"grid_charges", grid_charges_},
            {"clusters", clusters},
            {"capacity", list.capacity().entries},
            {"mask_capacity", list.capacity().masks},
            {"sizes", list.sizes()},
            {"entries", list.entries()},
            {"masks", list.masks()},
            {"sums", domain_.potential_sums}};
}

void PairForces::add_forces(gpu::Plan& plan, const search::PairList& list,
                            const StepWorkload& workload, int step_offset, Slice slice) const {
    const search::PairList::Clusters busy = list.busy_clusters();
    const int first = busy.first + (busy.end - busy.first) * slice.index / slice.count;
    const int end = busy.first + (busy.end - busy.first) * (slice.index + 1) / slice.count;
    std::vector<gpu::Argument> arguments = arguments_for(list, end);
    arguments.insert(arguments.end(), {{"first_cluster", first}, {"step_offset", step_offset}});
    const auto kernel = program_(workload).kernel("pair_forces");
    if (private_forces_) {
        private_forces_->launch(plan, gpu::Phase::pairs, kernel, arguments);
    } else {
        const std::size_t team_size = domain_.device.capabilities().team_size;
        arguments.emplace_back("rows_are_sparse", int{list.is_of_halo()});
        domain_.launch(plan, gpu::Phase::pairs, kernel, (end - first) * teams_per_row_ * team_size,
                       arguments);
    }

    if (!workload.energies || !group_energies_ || slice.index > 0) return;
    arguments = arguments_for(list, list.clusters());
    arguments.emplace_back("groups", energy_groups_);
    domain_.launch(plan, gpu::Phase::pairs, group_energies_, list.work_items(), arguments);
}

}  // namespace tessera::forces
