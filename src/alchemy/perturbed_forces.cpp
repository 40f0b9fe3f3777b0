#include "alchemy/perturbed_forces.h"

#include <algorithm>

#include "forces/records.h"
#include "model/perturbed_terms.h"
#include "model/prepared_terms.h"

namespace tessera::alchemy {
namespace {

using forces::make_table;

/// A cubic box has 726 waves to look at, so each team takes one.
constexpr int wave_teams = 768;

/// The work-items that share the pairs. A GPU needs many to hide their chains of loads.
int most_pair_items(const gpu::Capabilities& device) {
    return device.compute_units * (device.is_gpu ? 512 : 64);
}

PerturbedTermRecord record_of(const PerturbedTerm& term, domain::PotentialSums& sums) {
    const auto sum_of = [&](EnergyTerm name) -> int {
        return name.empty() ? NO_SUM : sums.allocate_energy(name);
    };
    PerturbedTermRecord record = {.atom_count = static_cast<uchar>(term.atoms.size()),
                                  .form = static_cast<uchar>(term.form),
                                  .kind = static_cast<uchar>(term.kind),
                                  .part = static_cast<uchar>(term.part),
                                  .own_sum = sum_of(term.own_term),
                                  .coulomb_sum = sum_of(term.coulomb_term),
                                  .is_group_pair = term.is_group_pair() ? 1 : 0};
    std::ranges::fill(record.atoms, term.atoms.back());
    std::ranges::copy(term.atoms, record.atoms);
    const auto to_float = [](double value) { return static_cast<float>(value); };
    std::ranges::transform(term.a, record.a, to_float);
    std::ranges::transform(term.b, record.b, to_float);
    return record;
}

/// The listed forces link the atoms of every term, perturbed or not. That leaves the exclusions.
std::vector<domain::LinkedAtoms> perturbed_exclusions(const System& system) {
    std::vector<domain::LinkedAtoms> linked;
    for (int type = 0; type < size_of(system.molecule_types); ++type) {
        const MoleculeType& molecule = system.molecule_types[type];
        for (int atom = 0; atom < size_of(molecule.exclusions); ++atom) {
            if (!molecule.atoms[atom].in_state_b) continue;
            for (const int other : molecule.exclusions[atom])
                linked.push_back({type, {atom, other}});
        }
    }
    return linked;
}

/// Nothing here depends on the present lambda, so all windows share their compiled kernels.
gpu::Constants constants_of(const System& system, const Settings& settings,
                            const std::vector<PerturbedTerm>& terms, domain::PotentialSums& sums) {
    std::vector<int> is_perturbed_kind(term_kind_count), slope_sums(lambda_part_count, NO_SUM);
    for (const PerturbedTerm& term : terms) {
        if (term.form == FORM_CHAIN) is_perturbed_kind[static_cast<int>(term.kind)] = 1;
    }
    using enum LambdaPart;
    for (const LambdaPart part : {coulomb, van_der_waals, bonded, restraint})
        slope_sums[static_cast<int>(part)] = sums.allocate_slope(part);
    const int states = size_of(settings.free_energy.states);
    return gpu::Constants()
        .set("PAIR_PHYSICS", fields_of(pair_physics(settings)))
        .set("LISTED_PAIR_PHYSICS", fields_of(listed_pair_physics(settings)))
        .set("CUTOFF_SQUARED", square(settings.longest_cutoff()))
        .set("LJ_TYPES", system.lennard_jones.types)
        .set("ENERGY_GROUPS", system.energy_groups.count())
        .set("IS_PERTURBED_KIND", is_perturbed_kind)
        .set("LJ_SUM", sums.allocate_energy(energy_term::lj_short_range))
        .set("COULOMB_SUM", sums.allocate_energy(energy_term::coulomb_short_range))
        .set("SLOPE_SUMS", slope_sums)
        .set("FOREIGN_STATES", states)
        .set("FIRST_FOREIGN_SUM", sums.allocate_foreign_energies(states));
}

}  // namespace

std::vector<ChargeChange> charge_changes(const System& system) {
    std::vector<ChargeChange> changes;
    system.for_each_atom([&](const Atom& atom, int index) {
        const double change = atom.state_b().charge - atom.charge;
        if (change != 0) changes.push_back({index, static_cast<float>(change)});
    });
    return changes;
}

PerturbedForces::PerturbedForces(domain::Domain& domain, const System& system,
                                 const Settings& settings, const PerturbedPairList& pairs,
                                 const std::optional<mesh::WholeGrid>& grid)
    : domain_(domain), pairs_(pairs), linked_(perturbed_exclusions(system)) {
    gpu::Device& device = domain.device;
    domain::PotentialSums& sums = domain.potential_sums;
    const std::vector<PerturbedTerm> terms = perturbed_terms(system, settings);
    std::vector<PerturbedTermRecord> records;
    for (const PerturbedTerm& term : terms) records.push_back(record_of(term, sums));
    term_count_ = size_of(records);
    terms_ = make_table(device, records);

    const std::vector<ChargeChange> changes =
        grid ? charge_changes(system) : std::vector<ChargeChange>{};
    change_count_ = size_of(changes);
    changes_ = make_table(device, changes);
    potential_ = grid ? grid->potential : gpu::Buffer<float>(device, 1);

    lj_table_ = {device, forces::scaled_for_kernels(system.lennard_jones)};
    foreign_lambdas_ = make_table(device, in_floats(settings.free_energy.states));
    const std::vector<double> splines = prepare_splines(system);
    splines_ = make_table(device, std::vector<float>(splines.begin(), splines.end()));

    gpu::Constants own =
        constants_of(system, settings, terms, sums).set("ONE_TRANSFORM", grid.has_value());
    if (grid) {
        own.include(grid->constants)
            .set("RECIPROCAL_SUM", sums.allocate_energy(energy_term::coulomb_reciprocal))
            .set("MESH_SLOPE_SUM", sums.allocate_linear_slope(LambdaPart::coulomb));
    }
    program_ = {domain, [&device, own](gpu::Constants constants, const StepWorkload&) {
                    return device.compile("alchemy/perturbed.cl", constants.include(own));
                }};
}

void PerturbedForces::add_forces(gpu::Plan& plan, const StepWorkload& workload,
                                 int step_offset) const {
    if (domain_.ranks.size() > 1) add_launch(plan, workload, step_offset);
}

void PerturbedForces::add_finish(gpu::Plan& plan, const StepWorkload& workload,
                                 int step_offset) const {
    if (domain_.ranks.size() == 1) add_launch(plan, workload, step_offset);
}

void PerturbedForces::add_launch(gpu::Plan& plan, const StepWorkload& workload,
                                 int step_offset) const {
    const gpu::Capabilities& device = domain_.device.capabilities();
    const auto kernel = program_(workload).kernel("perturbed_forces");
    const auto in_groups = [&](int items) { return round_up(items, kernel->group_size); };
    const int changes_begin = in_groups(term_count_);
    const int waves_begin = changes_begin + in_groups(square(change_count_));
    const int pairs_begin =
        waves_begin + (change_count_ > 0 ? in_groups(wave_teams * device.team_size) : 0);
    const int pair_items =
        in_groups(std::min(pairs_.room() * CLUSTER_SIZE, most_pair_items(device)));
    domain_.launch(plan, gpu::Phase::bonded, kernel, pairs_begin + pair_items,
                   {{"foreign_lambdas", foreign_lambdas_},
                    {"step_offset", step_offset},
                    {"terms", terms_},
                    {"term_count", term_count_},
                    {"splines", splines_},
                    {"changes", changes_},
                    {"change_count", change_count_},
                    {"potential", potential_},
                    {"entries", pairs_.entries()},
                    {"entry_count", pairs_.count()},
                    {"room", pairs_.room()},
                    {"atom_states", pairs_.atom_states()},
                    {"lj_table", lj_table_},
                    {"changes_begin", changes_begin},
                    {"waves_begin", waves_begin},
                    {"pairs_begin", pairs_begin}});
}

}  // namespace tessera::alchemy
