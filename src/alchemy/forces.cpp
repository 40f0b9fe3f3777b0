#include "alchemy/forces.h"

#include <algorithm>

#include "alchemy/lambda_driver.h"
#include "alchemy/perturbed_forces.h"
#include "gpu/shapes.h"
#include "model/nonbonded.h"
#include "model/perturbed_terms.h"

namespace tessera::alchemy {
namespace {

using Forces = std::vector<std::unique_ptr<domain::Force>>;

/// The pairs of changed charges grow with the square of their number, and every wave has them all.
constexpr int most_changes_for_one_transform = 256;

/// Ranks would each need all the changed charges, and a CPU gains too little to give up GROMACS's
/// exact figures.
bool suits_one_transform(const domain::Domain& domain, int changes) {
    return domain.ranks.size() == 1 && runs_gpu_shapes(domain.device.capabilities()) &&
           changes <= most_changes_for_one_transform;
}

/// The mesh takes its fixed-point unit from these.
System with_larger_charges(System system) {
    for (MoleculeType& molecule : system.molecule_types) {
        for (Atom& atom : molecule.atoms) {
            if (std::abs(atom.state_b().charge) > std::abs(atom.charge))
                atom.charge = atom.state_b().charge;
        }
    }
    return system;
}

bool perturbs_dispersion(const System& system) {
    const std::vector<double> by_type = dispersion_charges(system.lennard_jones);
    bool perturbs = false;
    system.for_each_atom([&](const Atom& atom, int) {
        perturbs |= by_type[atom.type] != by_type[atom.state_b().type];
    });
    return perturbs;
}

}  // namespace

Forces make_forces(domain::Domain& domain, const System& system, const Settings& settings,
                   const PerturbedPairList& pairs, const MakeMesh& make_mesh,
                   bool keeps_decks_mesh) {
    Forces all;
    const auto add_mesh = [&](const Settings& with_one_mesh, LambdaPart part, bool is_perturbed) {
        if (is_perturbed) {
            all.push_back(std::make_unique<TwoMeshes>(domain, system, with_state_b(system),
                                                      with_one_mesh, part, make_mesh));
        } else {
            all.push_back(make_mesh(domain, system, with_one_mesh));
        }
    };

    std::optional<mesh::WholeGrid> grid;
    if (settings.coulomb.method == Electrostatics::pme) {
        Settings for_charges = settings;
        for_charges.van_der_waals.pme = false;
        const int changes = size_of(charge_changes(system));
        if (changes > 0 && !keeps_decks_mesh && suits_one_transform(domain, changes)) {
            std::unique_ptr<mesh::Mesh> single =
                make_mesh(domain, with_larger_charges(system), for_charges);
            grid = single->whole_grid();
            all.push_back(std::move(single));
        } else {
            add_mesh(for_charges, LambdaPart::coulomb, changes > 0);
        }
    }
    if (settings.van_der_waals.pme) {
        Settings for_dispersion = settings;
        for_dispersion.coulomb.method = Electrostatics::cutoff;
        add_mesh(for_dispersion, LambdaPart::van_der_waals, perturbs_dispersion(system));
    }

    all.push_back(std::make_unique<PerturbedForces>(domain, system, settings, pairs, grid));
    if (settings.free_energy.is_on) {
        all.push_back(
            std::make_unique<LambdaDriver>(domain, free_energy_of(settings), pairs.atom_states(),
                                           grid ? std::optional(grid->strengths) : std::nullopt));
    }
    return all;
}

}  // namespace tessera::alchemy
