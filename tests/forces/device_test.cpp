// Listed forces and virtual sites on devices against the reference.
#include <algorithm>

#include "domain/transfer.h"
#include "forces/distance_restraints.h"
#include "forces/external_forces.h"
#include "forces/listed_forces.h"
#include "forces/virtual_sites.h"
#include "reference/force_field.h"
#include "samples.h"
#include "support/arithmetic.h"
#include "testing/devices.h"

namespace tessera::testing {
namespace {

using reference::Evaluation;

/// Every kind of term and site, terms between molecules, energy groups and a field. The cut-off
/// is too short for any pair of charges.
SampleSystem everything() {
    SampleSystem sample;
    sample.add(peptide_like_molecule(), 9);
    for (int kind = 0; kind < term_kind_count; ++kind) {
        if (sample_term(static_cast<TermKind>(kind)).is_left_to_free_energy()) continue;
        sample.add(molecule_with(static_cast<TermKind>(kind)), 3);
    }
    sample.add(molecule_with_sites(), 3);
    sample.place_restraints();

    System& system = sample.system;
    for (const TermKind kind : {TermKind::g96_bond, TermKind::harmonic_angle, TermKind::cmap}) {
        system.intermolecular_terms.push_back(sample_term(kind, 7));
    }
    for (const int first_atom : {5, 12}) {
        system.intermolecular_terms.push_back({TermKind::distance_restraint,
                                               {first_atom, first_atom + 2},
                                               {0, equal_weighting, 0, 0.1, 0.2, 500}});
    }
    const int unbound = 58;  // the last atom of a molecule with one bond
    system.intermolecular_terms.push_back({TermKind::harmonic_bond, {unbound, 2}, {0.5, 100}});
    sample.state.positions[unbound] = sample.state.positions[2] + Vec3{0.3, 0.3, 0.1};
    system.energy_groups.names = {"first", "second", "rest"};
    for (int atom = 0; atom < system.atom_count(); ++atom) {
        system.energy_groups.of_atom.push_back(static_cast<std::uint8_t>(atom / 2 % 3));
    }
    system.molecule_types.front().atoms[1].charge = 0.5;
    system.molecule_types.back().atoms[9].charge = -0.3;

    Settings& settings = sample.settings;
    settings.coulomb = {.modifier = Modifier::none, .cutoff = 1e-3};
    settings.barostat.restraint_scaling = RestraintScaling::centre_of_mass;
    sample.state.step = (std::int64_t{1} << 32) + 11;
    const double now = settings.time_at(sample.state.step);
    settings.electric_field = {{{0.3}, {0.5, 150}, {-0.8, 40, now + 0.05, 0.1}}};
    return sample;
}

Evaluation expected_for(const SampleSystem& sample) {
    Evaluation expected =
        reference::ForceField(sample.system, sample.settings).compute(sample.state);
    for (const EnergyTerm of_pairs :
         {energy_term::lj_short_range, energy_term::coulomb_short_range})
        expected.potential.energies.values.erase(std::string(of_pairs));
    return expected;
}

void expect_close(double value, double expected, std::string_view what) {
    EXPECT_NEAR(value, expected, 2e-3 + 1e-4 * std::abs(expected)) << what;
}

void expect_same_energies(const Energies& got, const Energies& wanted) {
    EXPECT_EQ(got.terms(), wanted.terms());
    for (const std::string& term : wanted.terms()) expect_close(got[term], wanted[term], term);
}

void expect_agreement(const Evaluation& result, const Evaluation& expected,
                      const StepWorkload& workload) {
    for (int atom = 0; atom < size_of(expected.forces); ++atom) {
        EXPECT_LT(length(result.forces[atom] - expected.forces[atom]),
                  0.02 + 5e-4 * length(expected.forces[atom]))
            << "atom " << atom;
    }
    if (!workload.virial) return;
    const Potential &got = result.potential, &wanted = expected.potential;
    for (int row = 0; row < 3; ++row) {
        EXPECT_LT(length(got.virial[row] - wanted.virial[row]), 1e-4 * length(wanted.virial[row]));
    }
    if (!workload.energies) return;
    expect_same_energies(got.energies, wanted.energies);
    ASSERT_EQ(got.group_pairs.size(), wanted.group_pairs.size());
    for (int pair = 0; pair < size_of(wanted.group_pairs); ++pair) {
        expect_close(got.group_pairs[pair].lj_14, wanted.group_pairs[pair].lj_14, "group LJ");
        expect_close(got.group_pairs[pair].coulomb_14, wanted.group_pairs[pair].coulomb_14,
                     "group Coulomb");
    }
}

/// The listed and external forces and the sites on one rank, with the atoms in shuffled slots.
struct Stages {
    Stages(gpu::Device& device, SampleSystem& sample, bool deterministic, int halo_slots = 0)
        : domain(device, sample.system, {round_up(sample.system.atom_count() + 20, 8), halo_slots},
                 deterministic),
          listed(domain, sample.system, sample.settings),
          distances(domain, sample.system),
          external(domain, sample.system, sample.settings),
          sites(domain, sample.system) {
        // The step is reached through the offset.
        State earlier = sample.state;
        earlier.step -= step_offset;
        domain::upload(domain, sample.system, earlier);
        records = domain::make_records(sample.system, earlier);
        std::ranges::shuffle(records, sample.random);
        domain::upload(domain, records);
    }

    Evaluation compute(const StepWorkload& workload) const {
        gpu::Plan plan;
        sites.add_after_sort(plan);
        sites.add_construct(plan);
        listed.add_after_sort(plan);
        listed.add_forces(plan, workload, step_offset);
        distances.add_forces(plan, workload, step_offset);
        external.add_forces(plan, workload, step_offset);
        sites.add_spread(plan, workload);
        domain.device.run(plan);
        return {domain.potential_sums.take_potential(domain.ranks), domain::collect_forces(domain)};
    }

    static constexpr int step_offset = 3;
    domain::Domain domain;
    forces::ListedForces listed;
    forces::DistanceRestraints distances;
    forces::ExternalForces external;
    forces::VirtualSites sites;
    std::vector<AtomRecord> records;
};

class ListedForces : public DeviceTest {};
ON_EVERY_DEVICE(ListedForces);

TEST_P(ListedForces, MatchTheReferenceForEveryKind) {
    SampleSystem sample = everything();
    // Deterministic lists take the most from teams, so the emulated ones try those.
    const Stages stages(device(), sample, GetParam() == Target::cpu_teams);
    expect_agreement(stages.compute(forces_and_energies), expected_for(sample),
                     forces_and_energies);
    EXPECT_EQ(stages.domain.status.read_one().listed_terms, stages.listed.listed_terms());
}

TEST_P(ListedForces, AFewKindsEachHaveTheirOwnEnergy) {
    SampleSystem sample;
    for (const TermKind kind : {TermKind::morse_bond, TermKind::urey_bradley})
        sample.add(molecule_with(kind), 2);
    const Energies got =
        Stages(device(), sample, false).compute(forces_and_energies).potential.energies;
    const Energies wanted = expected_for(sample).potential.energies;
    for (const char* term : {"Morse", "U-B"}) expect_close(got[term], wanted[term], term);
}

TEST(ListedKernels, CompileForCuda) {
    SKIP_WITHOUT_CUDA_COMPILER();
    SampleSystem sample = everything();
    for (const bool deterministic : {false, true}) {
        const Stages stages(*cuda_compiler(), sample, deterministic);
        for (const StepWorkload& workload :
             {forces_only, StepWorkload{.virial = true}, forces_and_energies}) {
            EXPECT_NO_THROW(stages.compute(workload));
        }
    }
}

class ListedVariants : public DeviceTest {};
ON_EVERY_BACKEND(ListedVariants);

TEST_P(ListedVariants, WithoutEnergiesMatchTheReference) {
    SampleSystem sample;
    sample.add(peptide_like_molecule(), 40);
    const Stages stages(device(), sample, false);
    for (const StepWorkload& workload : {forces_only, StepWorkload{.virial = true}}) {
        expect_agreement(stages.compute(workload), expected_for(sample), workload);
    }
}

TEST_P(ListedVariants, SitesKeepTheirImage) {
    SampleSystem sample = everything();
    State& state = sample.state;
    reference::ForceField(sample.system, sample.settings)
        .construct_sites(state.box, state.positions);
    const int site = sample.system.atom_count() - 2;
    state.positions[site] += state.box.c - state.box.a;
    const std::vector<Vec3> expected = state.positions;
    state.positions[site].x += 0.05;

    const Stages stages(device(), sample, false);
    gpu::Plan plan;
    stages.sites.add_after_sort(plan);
    stages.sites.add_construct(plan);
    device().run(plan);
    const std::vector<Vec3> built = domain::collect(stages.domain, stages.domain.atoms.positions);
    for (int atom = 0; atom < size_of(built); ++atom) {
        EXPECT_LT(length(built[atom] - expected[atom]), 1e-5) << "atom " << atom;
    }
}

/// Makes the atoms of one parity a halo, or absent if there are no halo slots.
void keep_every_other_atom(const Stages& stages, int parity) {
    const domain::LocalAtoms& atoms = stages.domain.atoms;
    std::vector<AtomRecord> owned, others;
    for (const AtomRecord& record : stages.records) {
        (record.info.atom % 2 == parity ? owned : others).push_back(record);
    }
    domain::upload(stages.domain, owned);
    for (int k = 0; k < size_of(others) && atoms.slots > atoms.owned_slots; ++k) {
        atoms.positions.write_one(others[k].position, atoms.owned_slots + k);
        atoms.atom_info.write_one(others[k].info, atoms.owned_slots + k);
        atoms.slot_of_atom.write_one(atoms.owned_slots + k, others[k].info.atom);
    }
}

TEST_P(ListedVariants, TwoRanksComputeEachTermOnceAndMissingAtomsShow) {
    SampleSystem sample = everything();
    State& state = sample.state;
    reference::ForceField(sample.system, sample.settings)
        .construct_sites(state.box, state.positions);
    const auto run_both_halves = [](const Stages& stages) {
        std::int64_t count = 0;
        for (const int parity : {0, 1}) {
            keep_every_other_atom(stages, parity);
            stages.domain.status.write_one({});
            gpu::Plan plan;
            stages.listed.add_after_sort(plan);
            stages.listed.add_forces(plan, forces_and_energies, 0);
            if (stages.domain.atoms.slots > stages.domain.atoms.owned_slots)
                stages.distances.add_forces(plan, forces_and_energies, 0);
            stages.external.add_forces(plan, forces_and_energies, 0);
            device().run(plan);
            count += stages.domain.status.read_one().listed_terms;
        }
        return count;
    };

    const Stages with_halo(device(), sample, false, round_up(sample.system.atom_count(), 8));
    EXPECT_EQ(run_both_halves(with_halo), with_halo.listed.listed_terms());
    const domain::Domain& domain = with_halo.domain;
    const Energies got = domain.potential_sums.take_potential(domain.ranks).energies;
    const Energies wanted = expected_for(sample).potential.energies;
    expect_same_energies(got, wanted);

    const Stages without_halo(device(), sample, false);
    EXPECT_LT(run_both_halves(without_halo), without_halo.listed.listed_terms());
}

}  // namespace
}  // namespace tessera::testing
